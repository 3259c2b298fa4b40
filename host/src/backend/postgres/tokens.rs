//! Keeps access tokens in a table, by their hashes.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::listener::Listener;
use super::notice::Notice;
use super::notifier::Notifier;
use super::pool::{Pool, sql};
use super::revocations::Revocations;
use crate::backend::grant::{Grant, Validity};
use crate::{Error, Result};

pub struct TokenTable {
    pub(super) pool: Arc<Pool>,
    pub(super) notifier: Arc<Notifier>,
    pub(super) listener: Arc<Listener>,
    pub(super) revocations: Arc<Revocations>,
}

impl TokenTable {
    /// Does nothing if the token is there already.
    pub async fn put(&self, hash: &str, grant: &Grant) -> Result<()> {
        let details = serde_json::to_vec(grant).map_err(Error::internal)?;
        let insert = "insert into agent_rooms.tokens values ($1, $2) on conflict do nothing";
        self.pool.rows(sql(insert, &[&hash, &details.as_slice()])).await?;
        Ok(())
    }

    pub async fn get(&self, hash: &str) -> Result<Option<(Grant, Validity)>> {
        self.listener.start();
        // Tracking begins before the row is read, or a revocation between the two would be missed.
        let validity = self.revocations.track(hash);
        let rows = self.pool.rows(sql("select details from agent_rooms.tokens where hash = $1", &[&hash])).await?;
        let grant = rows.first().and_then(|row| Grant::parse(row.get(0)));
        Ok(grant.map(|grant| (grant, validity)))
    }

    pub async fn list(&self) -> Result<Vec<(String, Grant)>> {
        let rows = self.pool.rows(sql("select hash, details from agent_rooms.tokens", &[])).await?;
        Ok(rows.iter().filter_map(|row| Some((row.get(0), Grant::parse(row.get(1))?))).collect())
    }

    pub async fn note_revoked(&self, hash: &str) -> Result<()> {
        let insert = "insert into agent_rooms.revoked_tokens values ($1) on conflict do nothing";
        self.pool.rows(sql(insert, &[&hash])).await.map(drop)
    }

    pub async fn revoked(&self) -> Result<BTreeSet<String>> {
        let rows = self.pool.rows(sql("select hash from agent_rooms.revoked_tokens", &[])).await?;
        Ok(rows.iter().map(|row| row.get(0)).collect())
    }

    pub async fn remove(&self, hash: &str) -> Result<()> {
        self.pool.rows(sql("delete from agent_rooms.tokens where hash = $1", &[&hash])).await?;
        self.notifier.notify(Notice::Revoked(hash)).await;
        Ok(())
    }
}
