//! Leases by agent, which do the job of the file locks in a data directory. A lease expires by itself, so a process
//! that dies or is paused does not keep it.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;

use super::background;
use super::pool::{MAX_CONNECTIONS, Pool, sql};
use crate::Result;
use crate::backend::queues::Front;
use crate::backend::reader_lock::MAX_HOLD;
use crate::minor_failures::tolerate;

const RETRY_EVERY: Duration = Duration::from_millis(2);

#[derive(Clone)]
pub struct Leases {
    pool: Arc<Pool>,
    /// A random number that identifies this process as the holder of a lease.
    holder: i64,
    /// Limits how many readers look for mail at once, so that a crowd of waiters leaves connections free for sends.
    look_permits: Arc<Semaphore>,
}

/// The right to read an agent's mail. Dropping it gives the lease back, in the background.
pub struct ReaderLease {
    leases: Leases,
    agent: String,
    /// Kept until the lease has gone back. All readers of this process are the same holder, so giving the lease back
    /// any later would take it from the next of them.
    front: Option<Front>,
}

impl Drop for ReaderLease {
    fn drop(&mut self) {
        let leases = self.leases.clone();
        let agent = std::mem::take(&mut self.agent);
        let front = self.front.take();
        background::spawn(async move {
            tolerate("give back a reader's lease", leases.try_lease_reader(&agent, Duration::ZERO).await);
            drop(front);
        });
    }
}

impl Leases {
    pub fn new(pool: Arc<Pool>) -> Self {
        let holder = uuid::Uuid::new_v4().as_u128() as i64;
        Self { pool, holder, look_permits: Arc::new(Semaphore::new(MAX_CONNECTIONS / 2)) }
    }

    /// Waits for the lease on an agent's mail, and for a permit to look at it. If the database fails there is no lease,
    /// and it is left to the look that follows to report the failure.
    ///
    /// This needs no time limit, because the lease of a holder that stalls expires. A longer wait means that others are
    /// taking the lease in turn, and going ahead would then repeat their messages.
    pub async fn lease_reader(&self, agent: &str, front: Front) -> (Option<ReaderLease>, Option<OwnedSemaphorePermit>) {
        let term = MAX_HOLD.get();
        let started = Instant::now();
        loop {
            let look_permit = self.look_permits.clone().acquire_owned().await.ok();
            let Ok(is_ours) = self.try_lease_reader(agent, term).await else { return (None, look_permit) };
            let is_overdue = !is_ours && started.elapsed() > term;
            if is_ours || (is_overdue && self.expires_too_late(agent, term).await) {
                let lease = ReaderLease { leases: self.clone(), agent: agent.into(), front: Some(front) };
                return (Some(lease), look_permit);
            }
            drop(look_permit);
            tokio::time::sleep(RETRY_EVERY).await;
        }
    }

    /// Takes the lease for `term` from now, unless another process has it. A term of zero gives it back.
    async fn try_lease_reader(&self, agent: &str, term: Duration) -> Result<bool> {
        let lease = "select agent_rooms.lease_reader($1, $2, $3)";
        let rows = self.pool.rows(sql(lease, &[&agent.as_bytes(), &self.holder, &milliseconds(term)])).await?;
        Ok(rows[0].get(0))
    }

    /// Whether the lease has more than `term` left. That happens only when the database's clock is set back, and the
    /// lease of a dead holder could then hold up the mail for as long as the clock has moved.
    async fn expires_too_late(&self, agent: &str, term: Duration) -> bool {
        let select =
            "select from agent_rooms.readers where name = $1 and until > clock_timestamp() + $2 * interval '1 ms'";
        let leases = self.pool.rows(sql(select, &[&agent.as_bytes(), &milliseconds(term)])).await;
        leases.is_ok_and(|rows| !rows.is_empty())
    }

    /// Records that this process serves the agent for `term` from now. A term of zero says that it has stopped.
    pub async fn serve_for(&self, agent: &str, term: Duration) {
        let renew = "with lapsed as (delete from agent_rooms.servers where name = $1 and holder <> $2 and until < now()) \
                     insert into agent_rooms.servers values ($1, $2, now() + $3 * interval '1 ms') \
                     on conflict (name, holder) do update set until = excluded.until";
        let renewed = self.pool.rows(sql(renew, &[&agent.as_bytes(), &self.holder, &milliseconds(term)])).await;
        tolerate("record that an agent has a server", renewed);
    }

    /// Whether another process serves the agent.
    pub async fn is_served(&self, agent: &str) -> bool {
        let select_others = "select from agent_rooms.servers where name = $1 and holder <> $2 and until > now()";
        let others = self.pool.rows(sql(select_others, &[&agent.as_bytes(), &self.holder])).await;
        tolerate("look for an agent's other servers", others).is_some_and(|rows| !rows.is_empty())
    }
}

fn milliseconds(duration: Duration) -> i64 {
    duration.as_millis() as i64
}
