//! Calling the store from a runner, which must outlast a database that is down for a while.

use std::time::Duration;

use super::event::{Event, EventSink};
use crate::env::NamedDuration;
use crate::{ErrorKind, Result, Rooms};

const PAUSE: NamedDuration = NamedDuration::new("store-pause", Duration::from_secs(1));
/// A call that fails this often while the store can be read will not come right by itself, as on a full disk.
const MAX_FAILURES_WHILE_READABLE: u32 = 3;

#[derive(Clone, Copy)]
pub struct PatientStore<'a> {
    pub rooms: &'a Rooms,
    pub room: &'a str,
    pub events: &'a EventSink,
}

impl PatientStore<'_> {
    /// Repeats a call for as long as the store is out of reach. The call must be safe to repeat.
    pub async fn call<T, F: Future<Output = Result<T>>>(&self, call: impl Fn() -> F) -> Result<T> {
        let mut failures_while_readable = 0;
        let mut has_reported = false;
        loop {
            let error = match call().await {
                Err(error) if error.kind == ErrorKind::Storage => error,
                outcome => return outcome,
            };
            if self.is_readable().await {
                failures_while_readable += 1;
                if failures_while_readable == MAX_FAILURES_WHILE_READABLE {
                    return Err(error);
                }
            } else if !has_reported {
                has_reported = true;
                (self.events)(Event::Notice(format!("is waiting for the store: {}", error.message)));
            }
            tokio::time::sleep(PAUSE.get()).await;
        }
    }

    async fn is_readable(&self) -> bool {
        match self.rooms.get_message_count(self.room).await {
            Ok(_) => true,
            Err(error) => error.kind != ErrorKind::Storage,
        }
    }
}
