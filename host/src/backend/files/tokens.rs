//! Access tokens. Each is a file in `tokens/`, named by its hash and out of the sandbox's reach.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::platform;

/// `serve` makes one each time it starts, and pages signed in with the last few keep working.
const SIGN_IN_TOKENS_KEPT: usize = 8;

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    pub name: String,
    pub admin: bool,
    pub sign_in: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub person: bool,
    pub created_at: String,
}

impl Grant {
    pub fn new(name: String) -> Self {
        Self { name, admin: false, sign_in: false, person: false, created_at: format!("{:.3}", jiff::Timestamp::now()) }
    }
}

pub struct Tokens(PathBuf);

impl Tokens {
    pub fn of(data_dir: &Path) -> Self {
        Self(data_dir.join("tokens"))
    }

    /// The token lasts for as long as this file does. It is random, so a fast hash is enough.
    pub fn file(&self, token: &str) -> PathBuf {
        self.0.join(format!("{:x}.json", Sha256::digest(token)))
    }

    pub fn add(&self, grant: &Grant) -> io::Result<String> {
        let token = format!("ar_{}{}", uuid::Uuid::new_v4().simple(), uuid::Uuid::new_v4().simple());
        platform::create_private_dir(&self.0)?;
        fs::write(self.file(&token), serde_json::to_vec(grant)?)?;
        if grant.sign_in {
            let sign_ins = self.list()?.into_iter().rev().filter(|(_, grant)| grant.sign_in);
            sign_ins.skip(SIGN_IN_TOKENS_KEPT).try_for_each(|(file, _)| fs::remove_file(file))?;
        }
        Ok(token)
    }

    pub fn read(file: &Path) -> Option<Grant> {
        serde_json::from_slice(&fs::read(file).ok()?).ok()
    }

    /// Oldest first.
    pub fn list(&self) -> io::Result<Vec<(PathBuf, Grant)>> {
        let files = if self.0.exists() { fs::read_dir(&self.0)?.collect::<io::Result<_>>()? } else { Vec::new() };
        let mut grants: Vec<_> =
            files.iter().filter_map(|file| Some((file.path(), Self::read(&file.path())?))).collect();
        grants.sort_by(|(_, a), (_, b)| a.created_at.cmp(&b.created_at));
        Ok(grants)
    }

    /// Returns how many tokens the name had.
    pub fn revoke(&self, name: &str) -> io::Result<usize> {
        let theirs = self.list()?.into_iter().filter(|(_, grant)| grant.name == name);
        theirs.map(|(file, _)| fs::remove_file(file).map(|()| 1)).sum()
    }
}
