//! The way back to a caller, shared by a tool and the transport that sends its result.

use std::sync::{Arc, Mutex};

use tokio_util::sync::CancellationToken;

use crate::api::wait::Delivery;

#[derive(Clone, Default)]
pub struct Reply {
    /// Fires when nobody is listening any more.
    pub abandoned: CancellationToken,
    delivery: Arc<Mutex<Option<Delivery>>>,
}

impl Reply {
    /// A reply that is also abandoned when `connection` is.
    pub fn on(connection: &CancellationToken) -> Self {
        Self { abandoned: connection.child_token(), delivery: Arc::default() }
    }

    pub fn carry(&self, delivery: Option<Delivery>) {
        *self.delivery.lock().expect("nothing panics under this lock") = delivery;
    }

    pub fn carries_mail(&self) -> bool {
        self.delivery.lock().is_ok_and(|delivery| delivery.is_some())
    }

    /// What to complete, now that the result has gone out.
    pub fn sent(self) -> Option<Delivery> {
        self.delivery.lock().ok()?.take().filter(|_| !self.abandoned.is_cancelled())
    }
}
