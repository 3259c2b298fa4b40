//! Waiting for a task.

use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::types::{Taken, UnreadQuery};
use crate::{Result, Rooms};

impl Rooms {
    /// Like [`Rooms::take_task`], but waits until there is a task or another reason to return, for 30 seconds
    /// unless `timeout` says otherwise.
    pub async fn wait_for_task(
        &self,
        agent: &str,
        room: &str,
        id: Option<&str>,
        timeout: Option<Duration>,
    ) -> Result<Taken> {
        let seconds = timeout.map(|timeout| timeout.as_secs_f64());
        self.await_task(agent, room, id, seconds, &CancellationToken::new()).await
    }

    /// Like [`Rooms::wait_for_task`]. Cancelling `abandon` ends the wait as if it had timed out.
    pub(crate) async fn await_task(
        &self,
        agent: &str,
        room: &str,
        id: Option<&str>,
        seconds: Option<f64>,
        abandon: &CancellationToken,
    ) -> Result<Taken> {
        let timeout = Duration::from_millis(self.timeout_ms(seconds).await?);
        let deadline = Instant::now() + timeout;
        let mut changes = self.changes();
        let watched = [room.to_owned()];

        let taken = self.take_task(agent, room, id).await?;
        if timeout.is_zero() || !matches!(taken, Taken::TimedOut(_)) {
            return Ok(taken);
        }
        loop {
            let is_last = Instant::now() >= deadline;
            let taken = self.poll_task(agent, room, id, is_last).await?;
            if is_last || !matches!(taken, Taken::TimedOut(_)) {
                return Ok(taken);
            }
            let change = tokio::time::timeout_at(deadline, changes.next(&watched, false));
            if abandon.run_until_cancelled(change).await.is_none() {
                self.end_wait(&UnreadQuery::new(agent, Some(room))).await?;
                return Ok(taken);
            }
        }
    }
}
