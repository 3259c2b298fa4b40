//! Waiting for keys that another agent holds.

use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::minor_failures::tolerate;
use crate::types::{ClaimOutcome, UnreadQuery};
use crate::{Result, Rooms};

/// A claim can expire without any change to the store, so a wait for one has to poll.
const CLAIM_AGAIN_EVERY: Duration = Duration::from_millis(50);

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
        while !outcome.granted && outcome.warning.is_none() && Instant::now() < deadline {
            let pause = tokio::time::sleep_until(deadline.min(Instant::now() + CLAIM_AGAIN_EVERY));
            if abandon.run_until_cancelled(pause).await.is_none() {
                break;
            }
            outcome = self.poll_claim(agent, room, keys, ttl, note).await?;
        }
        if !outcome.granted {
            let query = UnreadQuery::new(agent, Some(room));
            tolerate("end a wait for a claim", self.end_wait(&query).await);
        }
        Ok(outcome)
    }
}
