//! Calling the store from a runner, which must outlast a database that is down for a while.

use super::event::{Event, EventSink};
use crate::{Error, Result, Rooms};

#[derive(Clone, Copy)]
pub struct PatientStore<'a> {
    pub rooms: &'a Rooms,
    pub room: &'a str,
    pub events: &'a EventSink,
}

impl PatientStore<'_> {
    /// See [`Rooms::patiently`].
    pub async fn call<T, F: Future<Output = Result<T>>>(&self, call: impl Fn() -> F) -> Result<T> {
        let report = |error: &Error| {
            (self.events)(Event::Notice(format!("is waiting for the store: {}", error.message)));
        };
        self.rooms.patiently(self.room, report, call).await
    }
}
