//! One call of a tool.

use std::pin::pin;
use std::sync::Arc;

use futures::future::BoxFuture;
use tokio_util::sync::CancellationToken;

use super::caller::Caller;
use super::client::{CallingClient, WaitObserver};
use super::open_waits::OpenWaits;
use super::reply::Reply;
use crate::api::heartbeat::Heartbeat;
use crate::{Result, Rooms};

/// Erases the copies of a room's messages that this machine keeps outside the room. It is given the room's name.
pub type AfterClear = Arc<dyn Fn(Rooms, String) -> BoxFuture<'static, Result<()>> + Send + Sync>;

/// What a running tool can use.
pub struct Call {
    pub rooms: Rooms,
    pub caller: Caller,
    pub reply: Reply,
    pub client: Option<Box<dyn CallingClient>>,
    pub waits: Arc<OpenWaits>,
    pub heartbeat: Option<Arc<Heartbeat>>,
    pub after_clear: AfterClear,
}

impl Call {
    /// Shortens a time-out in seconds to the longest that the client allows a call.
    pub fn clamp_timeout(&self, timeout: Option<f64>) -> Option<f64> {
        let seconds = timeout?;
        match self.client.as_ref().and_then(|client| client.longest_wait()) {
            Some(longest) => Some(seconds.min(longest)),
            None => Some(seconds),
        }
    }

    /// Runs `wait`, which must return soon after `ended` is cancelled. That happens when the client stops listening,
    /// so that the wait takes no message, task or claim that nobody would hear of.
    pub async fn wait_until_abandoned<T>(
        &self,
        wait: impl Future<Output = T>,
        ended: &CancellationToken,
    ) -> (T, Option<Box<dyn WaitObserver>>) {
        let Some(client) = &self.client else { return (wait.await, None) };
        let observer = client.observe_wait(&self.rooms).await;
        let mut wait = pin!(wait);
        let outcome = tokio::select! {
            biased;
            outcome = &mut wait => outcome,
            () = observer.abandoned() => {
                ended.cancel();
                wait.await
            }
        };
        (outcome, Some(observer))
    }
}
