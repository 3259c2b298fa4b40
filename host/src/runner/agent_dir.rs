//! What a runner keeps for one agent: a directory in `runs/`, with a lock, the state of its session, and a log.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::minor_failures::tolerate;
use crate::platform;
use crate::sessions::{Record, SessionStore};

pub const RUNS_DIR: &str = "runs";
const ESCAPED_CHARACTERS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
const MAX_NAME_BYTES: usize = 100;
/// A log that has grown beyond this is renamed to `log.1` before the next turn.
const MAX_LOG_BYTES: u64 = 64 << 20;
const PASSWORD_FILE: &str = "pgpass";

/// An agent's name in a form that is safe as the name of a file and of a git branch.
pub fn safe_name(agent: &str) -> String {
    let escaped = utf8_percent_encode(agent, ESCAPED_CHARACTERS).to_string();
    if escaped.len() <= MAX_NAME_BYTES {
        platform::usable_file_name(&escaped)
    } else {
        format!("{:x}", Sha256::digest(agent))
    }
}

pub fn path_of(data_dir: &Path, agent: &str) -> PathBuf {
    data_dir.join(RUNS_DIR).join(safe_name(agent))
}

/// The agents that have a directory. A name that was too long for one is given as its hash, which leads to it too.
pub fn known_agents(data_dir: &Path) -> Vec<String> {
    let mut names = Vec::new();
    for entry in fs::read_dir(data_dir.join(RUNS_DIR)).into_iter().flatten().flatten() {
        if entry.path().is_dir() {
            names.push(percent_decode_str(&entry.file_name().to_string_lossy()).decode_utf8_lossy().into_owned());
        }
    }
    names.sort();
    names
}

/// A file system that ignores case would give `Bob` the session, the worktree and the branch of `bob`.
fn refuse_other_case(dir: &Path, agent: &str) -> Result<()> {
    let (Some(runs), Some(wanted)) = (dir.parent(), dir.file_name()) else { return Ok(()) };
    let names = Vec::from_iter(fs::read_dir(runs)?.flatten().map(|entry| entry.file_name()));
    if !names.iter().any(|name| name == wanted)
        && let Some(other) = names.iter().find(|name| name.eq_ignore_ascii_case(wanted))
    {
        let other = percent_decode_str(&other.to_string_lossy()).decode_utf8_lossy().into_owned();
        bail!("{other:?} has run here, and this file system cannot tell {agent:?} from it. Use that name, or another.");
    }
    Ok(())
}

/// No other runner can have the same agent's directory while this value lives.
pub struct AgentDir {
    pub path: PathBuf,
    _lock: File,
}

impl AgentDir {
    pub fn lock(data_dir: &Path, agent: &str) -> Result<Self> {
        let path = path_of(data_dir, agent);
        let lock = platform::create_private_dir(&path).and_then(|()| File::create(path.join("lock")));
        let lock = lock.with_context(|| format!("cannot use {}", path.display()))?;
        refuse_other_case(&path, agent)?;
        ensure!(lock.try_lock().is_ok(), "{agent:?} is running already. End that run, or use another name.");
        Ok(Self { path, _lock: lock })
    }

    /// The small records that carry the agent's state over a restart.
    pub fn records(&self) -> SessionStore {
        SessionStore::in_dir(&self.path)
    }

    /// The component's counts of the agent's turns in a room, kept so that a restart does not reset them.
    pub fn turn_counts(&self, room: &str) -> Record<Option<String>> {
        self.records().record(("turns", room))
    }

    pub fn log_path(&self) -> PathBuf {
        self.path.join("log")
    }

    /// Opens the log for a turn, and writes the turn's heading in it.
    pub fn open_log(&self, heading: &str) -> Result<File> {
        let path = self.log_path();
        if path.metadata().is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
            // On Windows this fails while a person has the log open, which is no reason to lose the turn.
            tolerate("set an agent's long log aside", fs::rename(&path, path.with_extension("1")));
        }
        let log = File::options().append(true).create(true).open(&path);
        let mut log = log.with_context(|| format!("cannot write {}", path.display()))?;
        tolerate("write an agent's log", writeln!(log, "--- {:.0} {heading}", jiff::Timestamp::now()));
        Ok(log)
    }

    /// Writes the database's password in the form of `.pgpass`, to a file that is deleted when it is dropped.
    /// It cannot go another way: arguments are public, and clients drop variables that look like secrets.
    pub fn write_password_file(&self, password: &str) -> Result<NamedTempFile> {
        // A runner that was killed has left its file behind.
        match fs::remove_file(self.path.join(PASSWORD_FILE)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
            _ => {}
        }
        let mut file = tempfile::Builder::new().prefix(PASSWORD_FILE).rand_bytes(0).tempfile_in(&self.path)?;
        writeln!(file, "*:*:*:*:{}", password.replace('\\', r"\\").replace(':', r"\:"))?;
        Ok(file)
    }
}
