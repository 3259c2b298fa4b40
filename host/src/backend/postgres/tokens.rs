//! Access tokens, as rows by their hashes.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::Duration;

use super::Database;
use super::notices::Notice;
use super::pool::{Pool, sql};
use crate::backend::tokens::{Grant, Pass};
use crate::{Error, Result};

/// In case the notice of a revocation is lost.
const CHECK_EVERY: Duration = Duration::from_secs(1);

/// Whether the tokens of open requests still hold, by hash.
#[derive(Default)]
pub struct Passes(Mutex<HashMap<String, Weak<AtomicBool>>>);

impl Passes {
    fn by_hash(&self) -> MutexGuard<'_, HashMap<String, Weak<AtomicBool>>> {
        self.0.lock().expect("nothing panics under this lock")
    }

    fn open(&self, hash: &str) -> Arc<AtomicBool> {
        let mut passes = self.by_hash();
        let holds = passes.get(hash).and_then(Weak::upgrade).unwrap_or_else(|| Arc::new(true.into()));
        passes.insert(hash.into(), Arc::downgrade(&holds));
        holds
    }

    pub fn end(&self, hash: &str) {
        self.by_hash().remove(hash).and_then(|holds| holds.upgrade()).inspect(|holds| holds.store(false, Relaxed));
    }

    pub async fn keep_checking(&self, pool: &Pool) {
        let revoked = "select unnest($1) collate \"C\" except select hash from agent_rooms.tokens";
        loop {
            tokio::time::sleep(CHECK_EVERY).await;
            self.by_hash().retain(|_, holds| holds.strong_count() > 0);
            let open = Vec::from_iter(self.by_hash().keys().cloned());
            if !open.is_empty() {
                pool.ask(sql(revoked, &[&open])).await.iter().flatten().for_each(|row| self.end(row.get(0)));
            }
        }
    }
}

impl Database {
    pub async fn put_token(&self, hash: &str, grant: &Grant) -> Result<()> {
        let put = "insert into agent_rooms.tokens values ($1, $2) on conflict do nothing";
        self.pool.rows(sql(put, &[&hash, &&*serde_json::to_vec(grant).map_err(Error::internal)?])).await.map(drop)
    }

    pub async fn list_tokens(&self) -> Result<Vec<(String, Grant)>> {
        let rows = self.pool.rows(sql("select hash, details from agent_rooms.tokens", &[])).await?;
        Ok(rows.iter().filter_map(|row| Some((row.get(0), Grant::parse(row.get(1))?))).collect())
    }

    pub async fn remove_token(&self, hash: &str) -> Result<()> {
        self.pool.rows(sql("delete from agent_rooms.tokens where hash = $1", &[&hash])).await?;
        self.crier.announce(Notice::Revoked.of(hash)).await;
        Ok(())
    }

    pub async fn admit(&self, hash: &str) -> Result<Option<(Grant, Pass)>> {
        self.listener.start();
        // First, so that no revocation falls between the two.
        let holds = self.passes.open(hash);
        let rows = self.pool.rows(sql("select details from agent_rooms.tokens where hash = $1", &[&hash])).await?;
        Ok(rows
            .first()
            .and_then(|row| Grant::parse(row.get(0)))
            .map(|grant| (grant, Pass::while_true(move || holds.load(Relaxed)))))
    }
}
