//! Keeps access tokens in a table, by their hashes.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard};

use super::listener::Listener;
use super::notice::Notice;
use super::notifier::Notifier;
use super::pool::{Pool, sql};
use super::revocations::Revocations;
use crate::backend::grant::{Grant, Validity};
use crate::backend::presumed_token::{PresumedToken, Standing};
use crate::{Error, Result};

#[derive(Clone)]
pub struct TokenTable {
    pub(super) pool: Arc<Pool>,
    pub(super) notifier: Arc<Notifier>,
    pub(super) listener: Arc<Listener>,
    pub(super) revocations: Arc<Revocations>,
    /// By hash, the grants of the tokens that were valid when they were last looked up.
    pub(super) last_seen: Arc<Mutex<HashMap<String, Grant>>>,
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
        match &grant {
            Some(grant) => self.last_seen().insert(hash.into(), grant.clone()),
            None => self.last_seen().remove(hash),
        };
        Ok(grant.map(|grant| (grant, validity)))
    }

    fn last_seen(&self) -> MutexGuard<'_, HashMap<String, Grant>> {
        self.last_seen.lock().expect("nothing panics under this lock")
    }

    pub fn recall(&self, hash: &str) -> Option<(Grant, Validity, PresumedToken)> {
        let grant = self.last_seen().get(hash)?.clone();
        Some((grant, self.revocations.track(hash), PresumedToken::new(hash)))
    }

    pub async fn confirm(&self, token: &PresumedToken) -> Result<()> {
        let found = self.get(&token.hash).await;
        token.set_standing(match found {
            Ok(Some(_)) => Standing::Valid,
            Ok(None) => Standing::Revoked,
            Err(_) => Standing::Unknown,
        });
        found.map(drop)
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
