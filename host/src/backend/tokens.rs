//! Access tokens. A store has only their hashes, out of the sandbox's reach.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Backend;
use crate::{Error, Result};

/// `serve` makes one each time it starts, and pages signed in with the last few keep working.
const SIGN_IN_TOKENS_KEPT: usize = 8;

#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    pub name: String,
    pub admin: bool,
    pub sign_in: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub person: bool,
    pub created_at: String,
    /// Unless it is empty, no other room exists for the token.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rooms: Vec<String>,
}

impl Grant {
    pub fn new(name: String) -> Self {
        let created_at = format!("{:.3}", jiff::Timestamp::now());
        Self { name, admin: false, sign_in: false, person: false, created_at, rooms: Vec::new() }
    }

    pub fn parse(json: &[u8]) -> Option<Self> {
        serde_json::from_slice(json).ok()
    }
}

/// Says whether a token that was admitted still holds, cheaply enough to be asked at every step.
pub struct Pass(Box<dyn Fn() -> bool + Send + Sync>);

impl Pass {
    pub fn while_true(holds: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self(Box::new(holds))
    }

    pub fn holds(&self) -> bool {
        self.0()
    }
}

/// A token is random, so a fast hash is enough.
fn hash(token: &str) -> String {
    format!("{:x}", Sha256::digest(token))
}

fn cannot(error: std::io::Error) -> Error {
    Error::storage(format!("cannot use tokens/: {error}"))
}

#[derive(Clone, Copy)]
pub struct Tokens<'a>(pub &'a Backend);

impl Tokens<'_> {
    pub async fn add(self, grant: &Grant) -> Result<String> {
        let token = format!("ar_{}{}", uuid::Uuid::new_v4().simple(), uuid::Uuid::new_v4().simple());
        self.put(&hash(&token), grant).await?;
        if grant.sign_in {
            let sign_ins = Vec::from_iter(self.list().await?.into_iter().rev().filter(|(_, grant)| grant.sign_in));
            for (hash, _) in sign_ins.iter().skip(SIGN_IN_TOKENS_KEPT) {
                self.remove(hash).await?;
            }
        }
        Ok(token)
    }

    /// Returns how many tokens the name had.
    pub async fn revoke(self, name: &str) -> Result<usize> {
        let theirs = Vec::from_iter(self.list().await?.into_iter().filter(|(_, grant)| grant.name == name));
        for (hash, _) in &theirs {
            self.remove(hash).await?;
        }
        Ok(theirs.len())
    }

    pub async fn admit(self, token: &str) -> Result<Option<(Grant, Pass)>> {
        match self.0 {
            Backend::Files(directory) => Ok(directory.tokens.admit(&hash(token))),
            Backend::Postgres(database) => database.admit(&hash(token)).await,
        }
    }

    /// With their hashes, oldest first.
    pub async fn list(self) -> Result<Vec<(String, Grant)>> {
        let mut grants = match self.0 {
            Backend::Files(directory) => directory.tokens.list().map_err(cannot),
            Backend::Postgres(database) => database.list_tokens().await,
        }?;
        grants.sort_by(|(_, a), (_, b)| a.created_at.cmp(&b.created_at));
        Ok(grants)
    }

    pub async fn put(self, hash: &str, grant: &Grant) -> Result<()> {
        match self.0 {
            Backend::Files(directory) => directory.tokens.put(hash, grant).map_err(cannot),
            Backend::Postgres(database) => database.put_token(hash, grant).await,
        }
    }

    async fn remove(self, hash: &str) -> Result<()> {
        match self.0 {
            Backend::Files(directory) => directory.tokens.remove(hash).map_err(cannot),
            Backend::Postgres(database) => database.remove_token(hash).await,
        }
    }
}
