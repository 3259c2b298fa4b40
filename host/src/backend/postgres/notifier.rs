//! Sends a notice after each write. During a burst of writes, notices are collected and sent together.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::time::Instant;
use tokio_postgres::Row;

use super::background;
use super::notice::Notice;
use super::pool::{Outcome, Pool, Statement, sql};
use crate::minor_failures::tolerate;

/// After a notice is sent, further ones are deferred until this much time has passed.
const QUIET_PERIOD: Duration = Duration::from_millis(10);
const NOTIFY_ONE: &str = "select from pg_notify('agent_rooms', $1)";
const NOTIFY_ALL: &str = "select count(pg_notify('agent_rooms', notice)) from unnest($1) notice";

pub struct Notifier {
    pool: Arc<Pool>,
    batch: Mutex<Batch>,
}

struct Batch {
    quiet_until: Instant,
    deferred: BTreeSet<String>,
}

impl Notifier {
    pub fn new(pool: Arc<Pool>) -> Arc<Self> {
        let batch = Batch { quiet_until: Instant::now(), deferred: BTreeSet::new() };
        Arc::new(Self { pool, batch: Mutex::new(batch) })
    }

    /// Sends a notice at once. If that fails, other processes find the change when they next poll.
    pub async fn notify(&self, notice: Notice<'_>) {
        let payload = notice.to_payload();
        tolerate("notify other processes", self.pool.rows(sql(NOTIFY_ONE, &[&payload.as_str()])).await);
    }

    /// Runs a write, and then sends its notice. The notice has a transaction of its own, because a transaction that
    /// notifies holds a lock on the whole cluster until it is flushed to disk.
    pub async fn write_and_notify(
        self: &Arc<Self>,
        statement: Statement<'_>,
        notice: Option<Notice<'_>>,
    ) -> Outcome<Vec<Row>> {
        let outcome = self.pool.run_once(statement).await;
        match notice {
            Some(notice) if outcome.is_ok() && self.try_begin_quiet_period() => self.notify(notice).await,
            // A write that failed may still have taken effect, but its caller should not wait for the notice.
            Some(notice) => self.defer(notice),
            None => {}
        }
        outcome
    }

    fn batch(&self) -> MutexGuard<'_, Batch> {
        self.batch.lock().expect("nothing panics under this lock")
    }

    /// Returns false if the last quiet period is not over yet.
    fn try_begin_quiet_period(&self) -> bool {
        let mut batch = self.batch();
        let now = Instant::now();
        if now < batch.quiet_until {
            return false;
        }
        batch.quiet_until = now + QUIET_PERIOD;
        true
    }

    /// Sends a notice soon, without waiting for that.
    pub fn defer(self: &Arc<Self>, notice: Notice<'_>) {
        let mut batch = self.batch();
        let is_first = batch.deferred.is_empty();
        batch.deferred.insert(notice.to_payload());
        if is_first {
            background::spawn(self.clone().send_deferred_at(batch.quiet_until));
        }
    }

    async fn send_deferred_at(self: Arc<Self>, time: Instant) {
        tokio::time::sleep_until(time).await;
        self.try_begin_quiet_period();
        let payloads = Vec::from_iter(std::mem::take(&mut self.batch().deferred));
        tolerate("notify other processes", self.pool.rows(sql(NOTIFY_ALL, &[&payloads])).await);
    }
}
