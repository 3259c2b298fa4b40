//! Keeps each access token as a file in `tokens/`, named by the token's hash.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::backend::grant::{Grant, Validity};
use crate::platform;

/// Every token is written with this ending. It must never be plain `.json`: the first release accepts such a file and
/// ignores its `rooms`, so it would let a limited token into every room.
const ENDING: &str = ".grant.json";

/// The endings of the tokens that earlier releases wrote, which stay valid where they are.
const EARLIER_ENDINGS: [&str; 2] = [".json", ".limited.json"];

/// The ending of the empty file that a revoked token leaves behind.
const REVOKED_ENDING: &str = ".revoked";

pub struct TokenFiles {
    dir: PathBuf,
}

impl TokenFiles {
    pub fn of(data_dir: &Path) -> Self {
        Self { dir: data_dir.join("tokens") }
    }

    /// Does nothing if the token is there already.
    pub fn put(&self, hash: &str, grant: &Grant) -> io::Result<()> {
        check_hash(hash)?;
        if self.get(hash).is_some() {
            return Ok(());
        }
        platform::create_private_dir(&self.dir)?;
        fs::write(self.dir.join(format!("{hash}{ENDING}")), serde_json::to_vec(grant)?)
    }

    /// The token stays valid for as long as its file exists.
    pub fn get(&self, hash: &str) -> Option<(Grant, Validity)> {
        self.possible_paths(hash).find_map(|path| {
            let grant = read_grant(&path)?;
            Some((grant, Validity::new(move || path.exists())))
        })
    }

    pub fn list(&self) -> io::Result<Vec<(String, Grant)>> {
        let mut tokens = Vec::new();
        if !self.dir.exists() {
            return Ok(tokens);
        }
        for entry in fs::read_dir(&self.dir)? {
            let path = entry?.path();
            if let Some(hash) = hash_in_name(&path)
                && let Some(grant) = read_grant(&path)
            {
                tokens.push((hash.to_owned(), grant));
            }
        }
        Ok(tokens)
    }

    pub fn note_revoked(&self, hash: &str) -> io::Result<()> {
        check_hash(hash)?;
        platform::create_private_dir(&self.dir)?;
        fs::write(self.dir.join(format!("{hash}{REVOKED_ENDING}")), "")
    }

    pub fn revoked(&self) -> io::Result<BTreeSet<String>> {
        let mut hashes = BTreeSet::new();
        if !self.dir.exists() {
            return Ok(hashes);
        }
        for entry in fs::read_dir(&self.dir)? {
            if let Some(hash) = entry?.file_name().to_string_lossy().strip_suffix(REVOKED_ENDING) {
                hashes.insert(hash.to_owned());
            }
        }
        Ok(hashes)
    }

    pub fn remove(&self, hash: &str) -> io::Result<()> {
        self.possible_paths(hash).filter(|path| path.exists()).try_for_each(fs::remove_file)
    }

    fn possible_paths(&self, hash: &str) -> impl Iterator<Item = PathBuf> {
        all_endings().map(move |ending| self.dir.join(format!("{hash}{ending}")))
    }
}

/// A hash may come from another store, and becomes part of a path.
fn check_hash(hash: &str) -> io::Result<()> {
    if !hash.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(io::Error::other(format!("{hash:?} is not the hash of a token")));
    }
    Ok(())
}

fn all_endings() -> impl Iterator<Item = &'static str> {
    std::iter::once(ENDING).chain(EARLIER_ENDINGS)
}

/// Gives `None` for a file that is not named like a token.
fn hash_in_name(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    let (hash, ending) = name.split_at(name.find('.')?);
    all_endings().any(|known| known == ending).then_some(hash)
}

fn read_grant(path: &Path) -> Option<Grant> {
    Grant::parse(&fs::read(path).ok()?)
}
