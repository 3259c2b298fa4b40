//! What `run` keeps for one agent: a directory in `runs/`, with a lock, the session and the log.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::clients::Client;
use crate::clients::headless::Tokens;
use crate::platform;
use crate::sessions::notes::{Note, Notes};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
const MAX_NAME_BYTES: usize = 100;
/// Beyond this, the log becomes `log.1` before the next turn.
const MAX_LOG_BYTES: u64 = 64 << 20;

/// A name that is safe as a file's and a branch's.
pub fn file_name(agent: &str) -> String {
    let escaped = utf8_percent_encode(agent, ESCAPED).to_string();
    if escaped.len() <= MAX_NAME_BYTES { escaped } else { format!("{:x}", Sha256::digest(agent)) }
}

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Session {
    pub id: Option<String>,
    /// Whether it has had its brief.
    pub has_begun: bool,
    /// For a client that counts those of a whole session.
    pub tokens: Tokens,
}

pub struct Desk {
    pub dir: PathBuf,
    _lock: File,
}

impl Desk {
    pub fn take(data_dir: &Path, agent: &str) -> Result<Self> {
        let dir = std::path::absolute(data_dir)?.join("runs").join(file_name(agent));
        let lock = platform::create_private_dir(&dir).and_then(|()| File::create(dir.join("lock")));
        let lock = lock.with_context(|| format!("cannot use {}", dir.display()))?;
        ensure!(lock.try_lock().is_ok(), "{agent:?} is running already. End that run, or use another name.");
        Ok(Self { dir, _lock: lock })
    }

    /// Clients keep their sessions by directory.
    pub fn session(&self, client: Client, workplace: &Path) -> Note<Session> {
        Notes::of(&self.dir).about((client.name(), workplace.to_string_lossy()))
    }

    pub fn log_path(&self) -> PathBuf {
        self.dir.join("log")
    }

    pub fn log(&self, heading: &str) -> Result<Arc<File>> {
        let path = self.log_path();
        if path.metadata().is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
            fs::rename(&path, path.with_extension("1"))?;
        }
        let mut log = File::options()
            .append(true)
            .create(true)
            .open(&path)
            .with_context(|| format!("cannot write {}", path.display()))?;
        let _ = writeln!(log, "--- {:.0} {heading}", jiff::Timestamp::now());
        Ok(log.into())
    }

    /// In the form of `.pgpass`, because arguments are public and clients drop variables that look secret.
    pub fn password_file(&self, password: &str) -> Result<NamedTempFile> {
        let _ = fs::remove_file(self.dir.join("pgpass"));
        let mut file = tempfile::Builder::new().prefix("pgpass").rand_bytes(0).tempfile_in(&self.dir)?;
        writeln!(file, "*:*:*:*:{}", password.replace('\\', r"\\").replace(':', r"\:"))?;
        Ok(file)
    }
}
