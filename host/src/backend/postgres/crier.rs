//! Sending notices, each after its write, and those of a burst together.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::time::Instant;
use tokio_postgres::Row;

use super::background;
use super::pool::{Outcome, Pool, Statement, sql};

/// A notice within this time of the last waits for the time to be over.
const BURST: Duration = Duration::from_millis(10);
const NOTIFY_ONE: &str = "select from pg_notify('agent_rooms', $1)";
const NOTIFY_ALL: &str = "select count(pg_notify('agent_rooms', notice)) from unnest($1) notice";

pub struct Crier {
    pool: Arc<Pool>,
    burst: Mutex<Burst>,
}

struct Burst {
    ends: Instant,
    held_back: BTreeSet<String>,
}

impl Crier {
    pub fn new(pool: Arc<Pool>) -> Arc<Self> {
        Self { pool, burst: Burst { ends: Instant::now(), held_back: BTreeSet::new() }.into() }.into()
    }

    pub async fn announce(&self, notice: String) {
        let _ = self.pool.ask(sql(NOTIFY_ONE, &[&&*notice])).await;
    }

    /// The notice has a transaction of its own, because one that notifies holds a lock of the whole cluster until it is
    /// flushed.
    pub async fn write(self: &Arc<Self>, statement: Statement<'_>, notice: Option<String>) -> Outcome<Vec<Row>> {
        let outcome = self.pool.write(statement).await;
        match notice {
            Some(notice) if outcome.is_ok() && self.begins_a_burst() => self.announce(notice).await,
            Some(notice) => self.hold_back(notice),
            None => {}
        }
        outcome
    }

    fn burst(&self) -> MutexGuard<'_, Burst> {
        self.burst.lock().expect("nothing panics under this lock")
    }

    fn begins_a_burst(&self) -> bool {
        let (mut burst, now) = (self.burst(), Instant::now());
        (now >= burst.ends).then(|| burst.ends = now + BURST).is_some()
    }

    fn hold_back(self: &Arc<Self>, notice: String) {
        let (mut burst, crier) = (self.burst(), self.clone());
        let (is_first, ends) = (burst.held_back.is_empty(), burst.ends);
        burst.held_back.insert(notice);
        if is_first {
            background::spawn(async move {
                tokio::time::sleep_until(ends).await;
                crier.begins_a_burst();
                let notices = Vec::from_iter(std::mem::take(&mut crier.burst().held_back));
                let _ = crier.pool.ask(sql(NOTIFY_ALL, &[&notices])).await;
            });
        }
    }
}
