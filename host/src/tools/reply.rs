//! The state of a reply, which a tool shares with the transport that sends its result.

use std::sync::{Arc, Mutex};

use tokio_util::sync::CancellationToken;

use crate::api::wait::Delivery;

#[derive(Clone, Default)]
pub struct Reply {
    /// Cancelled when nobody is listening any more.
    pub abandoned: CancellationToken,
    delivery: Arc<Mutex<Option<Delivery>>>,
}

impl Reply {
    /// A reply that is also abandoned when `connection` is.
    pub fn on(connection: &CancellationToken) -> Self {
        Self { abandoned: connection.child_token(), delivery: Arc::default() }
    }

    /// Records the messages in the result, to be marked read once it is sent.
    pub fn carry(&self, delivery: Option<Delivery>) {
        *self.delivery.lock().expect("nothing panics under this lock") = delivery;
    }

    pub fn carries_mail(&self) -> bool {
        self.delivery.lock().is_ok_and(|delivery| delivery.is_some())
    }

    /// Called once the result is sent. Returns the delivery to complete, unless the caller had stopped listening.
    pub fn sent(self) -> Option<Delivery> {
        let delivery = self.delivery.lock().ok()?.take();
        if self.abandoned.is_cancelled() { None } else { delivery }
    }
}
