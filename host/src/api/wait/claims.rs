//! Waiting for keys that another agent holds.

use std::time::Duration;

use tokio::time::{Instant, sleep_until, timeout_at};
use tokio_util::sync::CancellationToken;

use crate::minor_failures::tolerate;
use crate::types::{ClaimOutcome, UnreadQuery};
use crate::{Result, Rooms};

/// Any line of the log may be that of a task that lets go of its paths, or a pause. So that a busy room does not keep its
/// waiters busy, each of them looks at most this often.
const LOOK_AT_MOST_EVERY: Duration = Duration::from_millis(50);

/// The arguments of [`Rooms::claim`].
pub(crate) struct ClaimRequest<'a> {
    pub agent: &'a str,
    pub room: &'a str,
    pub keys: &'a [String],
    pub ttl: Option<u32>,
    pub note: Option<&'a str>,
}

impl Rooms {
    /// Like [`Rooms::claim`], but waits up to `timeout` for keys that others hold. A wait that would be a deadlock
    /// ends at once, with a `warning`.
    pub async fn wait_for_claim(
        &self,
        agent: &str,
        room: &str,
        keys: &[String],
        ttl: Option<u32>,
        note: Option<&str>,
        timeout: Duration,
    ) -> Result<ClaimOutcome> {
        let request = ClaimRequest { agent, room, keys, ttl, note };
        self.await_claim(request, timeout.as_secs_f64(), &CancellationToken::new()).await
    }

    /// Like [`Rooms::wait_for_claim`]. Cancelling `abandon` ends the wait as if it had timed out.
    pub(crate) async fn await_claim(
        &self,
        ClaimRequest { agent, room, keys, ttl, note }: ClaimRequest<'_>,
        seconds: f64,
        abandon: &CancellationToken,
    ) -> Result<ClaimOutcome> {
        let deadline = Instant::now() + Duration::from_millis(self.timeout_ms(Some(seconds)).await?);
        let mut outcome = self.claim(agent, room, keys, ttl, note).await?;
        if outcome.granted || Instant::now() >= deadline {
            return Ok(outcome);
        }
        let mut changes = self.changes().with_releases();
        let watched = [room.to_owned()];
        loop {
            let looked_at = Instant::now();
            outcome = self.poll_claim(agent, room, keys, ttl, note).await?;
            if outcome.granted || outcome.warning.is_some() || looked_at >= deadline {
                break;
            }
            // Nothing is written when a claim expires or its holder's time is up, so that takes a timer.
            let lapse = Duration::from_millis(self.claims_lapse_in_ms(agent, room, keys).await?);
            let woken = async {
                let _ = timeout_at(deadline.min(Instant::now() + lapse), changes.next(&watched, false)).await;
                sleep_until(deadline.min(looked_at + LOOK_AT_MOST_EVERY)).await;
            };
            if abandon.run_until_cancelled(woken).await.is_none() {
                break;
            }
        }
        if !outcome.granted {
            let query = UnreadQuery::new(agent, Some(room));
            tolerate("end a wait for a claim", self.end_wait(&query).await);
        }
        Ok(outcome)
    }
}
