//! Creates, checks and revokes access tokens. A store keeps only their hashes, where the sandbox cannot reach them.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use super::Backend;
pub use super::grant::{Grant, REVOCATION_CHECK, Validity};
use super::presumed_token::PresumedToken;
use crate::{Error, Result};

/// `serve` makes a sign-in token each time it starts. Pages that signed in with one of the latest few keep working.
const SIGN_IN_TOKENS_KEPT: usize = 8;

/// A token is random, so a fast hash is enough.
fn hash(token: &str) -> String {
    format!("{:x}", Sha256::digest(token))
}

fn storage_error(error: std::io::Error) -> Error {
    Error::storage(format!("cannot use tokens/: {error}"))
}

#[derive(Clone, Copy)]
pub struct Tokens<'a>(pub &'a Backend);

impl Tokens<'_> {
    /// Creates a token and returns it. It cannot be recovered later.
    pub async fn add(self, grant: &Grant) -> Result<String> {
        let token = format!("ar_{}{}", uuid::Uuid::new_v4().simple(), uuid::Uuid::new_v4().simple());
        self.put(&hash(&token), grant).await?;
        if grant.sign_in {
            let grants = self.list().await?;
            let newest_first = grants.iter().rev().filter(|(_, grant)| grant.sign_in);
            for (hash, _) in newest_first.skip(SIGN_IN_TOKENS_KEPT) {
                self.remove(hash).await?;
            }
        }
        Ok(token)
    }

    /// Revokes every token of a name, and returns how many there were.
    pub async fn revoke(self, name: &str) -> Result<usize> {
        let theirs = Vec::from_iter(self.list().await?.into_iter().filter(|(_, grant)| grant.name == name));
        for (hash, _) in &theirs {
            self.revoke_hash(hash).await?;
        }
        Ok(theirs.len())
    }

    /// Revokes one token, and remembers that, so that a copy from another store cannot bring it back.
    pub async fn revoke_hash(self, hash: &str) -> Result<()> {
        // The token goes first, because that works on a full disk too.
        self.remove(hash).await?;
        match self.0 {
            Backend::Files(directory) => directory.tokens.note_revoked(hash).map_err(storage_error),
            #[cfg(feature = "postgres")]
            Backend::Postgres(database) => database.tokens.note_revoked(hash).await,
        }
    }

    /// The hashes of the tokens that have been revoked.
    pub async fn revoked(self) -> Result<BTreeSet<String>> {
        match self.0 {
            Backend::Files(directory) => directory.tokens.revoked().map_err(storage_error),
            #[cfg(feature = "postgres")]
            Backend::Postgres(database) => database.tokens.revoked().await,
        }
    }

    /// Gives `None` for a token that is unknown or was revoked.
    pub async fn look_up(self, token: &str) -> Result<Option<(Grant, Validity)>> {
        match self.0 {
            Backend::Files(directory) => Ok(directory.tokens.get(&hash(token))),
            #[cfg(feature = "postgres")]
            Backend::Postgres(database) => database.tokens.get(&hash(token)).await,
        }
    }

    /// What a token allowed when it was last looked up, if looking it up again would take a round trip.
    #[cfg_attr(not(feature = "postgres"), expect(unused_variables))]
    pub fn recall(self, token: &str) -> Option<(Grant, Validity, PresumedToken)> {
        match self.0 {
            Backend::Files(_) => None,
            #[cfg(feature = "postgres")]
            Backend::Postgres(database) => database.tokens.recall(&hash(token)),
        }
    }

    /// Asks the store about a recalled token, and records the answer in it.
    #[cfg_attr(not(feature = "postgres"), expect(unused_variables))]
    pub async fn confirm(self, token: &PresumedToken) -> Result<()> {
        match self.0 {
            Backend::Files(_) => Err(Error::internal("no token is recalled on files")),
            #[cfg(feature = "postgres")]
            Backend::Postgres(database) => database.tokens.confirm(token).await,
        }
    }

    /// The hash and the grant of every token, oldest first.
    pub async fn list(self) -> Result<Vec<(String, Grant)>> {
        let mut grants = match self.0 {
            Backend::Files(directory) => directory.tokens.list().map_err(storage_error),
            #[cfg(feature = "postgres")]
            Backend::Postgres(database) => database.tokens.list().await,
        }?;
        grants.sort_by(|(_, a), (_, b)| a.created_at.cmp(&b.created_at));
        Ok(grants)
    }

    pub async fn put(self, hash: &str, grant: &Grant) -> Result<()> {
        match self.0 {
            Backend::Files(directory) => directory.tokens.put(hash, grant).map_err(storage_error),
            #[cfg(feature = "postgres")]
            Backend::Postgres(database) => database.tokens.put(hash, grant).await,
        }
    }

    /// Takes a token away, and leaves no trace of it.
    pub async fn remove(self, hash: &str) -> Result<()> {
        match self.0 {
            Backend::Files(directory) => directory.tokens.remove(hash).map_err(storage_error),
            #[cfg(feature = "postgres")]
            Backend::Postgres(database) => database.tokens.remove(hash).await,
        }
    }
}
