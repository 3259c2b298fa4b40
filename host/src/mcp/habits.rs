//! Noticing a client that cancels every call once it has finished.
//!
//! A cancellation that follows a reply usually means that the client threw the reply away, and its mail is then sent
//! again. From such a client it means nothing, and it would be given the same mail for ever.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use futures::future::BoxFuture;
use rmcp::model::RequestId;

use crate::Rooms;
use crate::api::wait::Delivery;
use crate::tools::{CallingClient, WaitObserver};

/// Such a client has thrown a reply away only if it cancels this soon, since it has had no time to read it.
pub const BRIEF_CANCEL_WINDOW: Duration = Duration::from_millis(5);
const CALLS_REMEMBERED: usize = 8;

/// The latest calls of one connection that were not waits. Those end at once, so nobody has a reason to cancel them.
#[derive(Default)]
pub struct QuickCalls(Mutex<VecDeque<QuickCall>>);

struct QuickCall {
    id: RequestId,
    was_cancelled: bool,
}

impl QuickCalls {
    pub fn finished(&self, id: RequestId) {
        let mut calls = self.calls();
        calls.push_front(QuickCall { id, was_cancelled: false });
        calls.truncate(CALLS_REMEMBERED);
    }

    pub fn cancelled(&self, id: &RequestId) {
        if let Some(call) = self.calls().iter_mut().find(|call| call.id == *id) {
            call.was_cancelled = true;
        }
    }

    /// How to treat a client that we do not know by name, if its calls have shown that it needs it.
    pub fn client(&self) -> Option<Box<dyn CallingClient>> {
        let calls = self.calls();
        let cancels_every_call = !calls.is_empty() && calls.iter().all(|call| call.was_cancelled);
        if cancels_every_call { Some(Box::new(CancelsEveryCall)) } else { None }
    }

    fn calls(&self) -> MutexGuard<'_, VecDeque<QuickCall>> {
        self.0.lock().expect("nothing panics under this lock")
    }
}

struct CancelsEveryCall;

impl CallingClient for CancelsEveryCall {
    fn longest_wait(&self) -> Option<f64> {
        None
    }

    fn observe_wait<'a>(&'a self, _: &'a Rooms) -> BoxFuture<'a, Box<dyn WaitObserver>> {
        Box::pin(async { Box::new(Self) as _ })
    }
}

impl WaitObserver for CancelsEveryCall {
    fn abandoned(&self) -> BoxFuture<'_, ()> {
        Box::pin(std::future::pending())
    }

    fn offer(&self, mut delivery: Delivery) -> Delivery {
        delivery.cancel_window = BRIEF_CANCEL_WINDOW;
        delivery
    }
}
