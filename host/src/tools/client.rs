//! What a wait needs to know of the client that called it.

use std::pin::pin;

use futures::future::{BoxFuture, OptionFuture};
use tokio_util::sync::CancellationToken;

use super::Call;
use crate::Rooms;
use crate::api::wait::Delivery;

pub trait Peer: Send + Sync {
    /// Seconds after which it ends a call, whatever we ask.
    fn longest_wait(&self) -> Option<f64>;

    fn begin_handover<'a>(&'a self, rooms: &'a Rooms) -> BoxFuture<'a, Box<dyn Handover>>;
}

/// One wait, from its start until its reply.
pub trait Handover: Send + Sync {
    /// Returns once the client is known to listen no more.
    fn abandoned(&self) -> BoxFuture<'_, ()>;

    /// Says what the transport is to do with `delivery` once it has written the reply.
    fn offer(&self, delivery: Delivery) -> Delivery;
}

impl Call {
    /// A time-out in seconds, within what the client allows a call.
    pub(super) fn patience(&self, timeout: Option<f64>) -> Option<f64> {
        let longest = self.peer.as_ref().and_then(|peer| peer.longest_wait());
        timeout.map(|seconds| longest.map_or(seconds, |longest| seconds.min(longest)))
    }

    /// Runs a wait, and cancels its `ended` once the client listens no more, so that it takes nothing unseen.
    pub(super) async fn attend<T>(
        &self,
        wait: impl Future<Output = T>,
        ended: &CancellationToken,
    ) -> (T, Option<Box<dyn Handover>>) {
        let handover = OptionFuture::from(self.peer.as_ref().map(|peer| peer.begin_handover(&self.rooms))).await;
        let mut wait = pin!(wait);
        let outcome = tokio::select! {
            biased;
            outcome = &mut wait => outcome,
            Some(()) = OptionFuture::from(handover.as_ref().map(|handover| handover.abandoned())) => {
                ended.cancel();
                wait.await
            }
        };
        (outcome, handover)
    }
}
