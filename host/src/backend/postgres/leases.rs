//! In place of locks: leases by agent, which run out if their holder dies.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::OwnedSemaphorePermit;

use super::pool::sql;
use super::{Database, background};
use crate::backend::queues::Front;

/// A paused process must not hold up the mail, and going ahead risks only a repeat.
const READING_MS: i64 = 1000;
const ASK_AGAIN_EVERY: Duration = Duration::from_millis(2);
const LEASE: &str = "select agent_rooms.lease_reader($1, $2, $3)";

pub struct Lease {
    database: Arc<Database>,
    agent: String,
    /// This process's next reader must not take the lease before it has gone back.
    front: Option<Front>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        let (database, agent, front) = (self.database.clone(), std::mem::take(&mut self.agent), self.front.take());
        background::spawn(async move {
            let _ = database.pool.ask(sql(LEASE, &[&agent.as_bytes(), &database.holder, &0])).await;
            drop(front);
        });
    }
}

impl Database {
    /// Also gives a place among the few who look at one time, so that a crowd of waiters holds up no send.
    pub async fn read_as(self: &Arc<Self>, agent: &str, front: Front) -> (Option<Lease>, Option<OwnedSemaphorePermit>) {
        let give_up = tokio::time::Instant::now() + Duration::from_millis(READING_MS as u64);
        loop {
            let place = self.lookers.clone().acquire_owned().await.ok();
            let Ok(rows) = self.pool.ask(sql(LEASE, &[&agent.as_bytes(), &self.holder, &READING_MS])).await else {
                return (None, place);
            };
            if rows[0].get(0) || tokio::time::Instant::now() > give_up {
                return (Some(Lease { database: self.clone(), agent: agent.into(), front: Some(front) }), place);
            }
            drop(place);
            tokio::time::sleep(ASK_AGAIN_EVERY).await;
        }
    }

    /// Says that this process serves the agent for so long. With zero, that it has stopped.
    pub async fn serve_for(&self, agent: &str, time: Duration) {
        let renew = "with lapsed as (delete from agent_rooms.servers where name = $1 and holder <> $2 and until < now()) \
                     insert into agent_rooms.servers values ($1, $2, now() + $3 * interval '1 ms') \
                     on conflict (name, holder) do update set until = excluded.until";
        let _ = self.pool.ask(sql(renew, &[&agent.as_bytes(), &self.holder, &(time.as_millis() as i64)])).await;
    }

    /// Whether another process serves the agent.
    pub async fn is_served(&self, agent: &str) -> bool {
        let others = "select from agent_rooms.servers where name = $1 and holder <> $2 and until > now()";
        self.pool.ask(sql(others, &[&agent.as_bytes(), &self.holder])).await.is_ok_and(|rows| !rows.is_empty())
    }
}
