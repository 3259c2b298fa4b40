//! What hooks remember about one session of a client, in `sessions/` beside `rooms/`.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::platform;

const FORGET_AFTER: Duration = Duration::from_secs(30 * 24 * 3600);
/// Cursor allows 5 and Claude Code 8, and a message handed over beyond that would go unseen.
const MAX_CONTINUATIONS: u32 = 5;
/// What may be spent on keeping an agent going between two prompts of its user.
const ALLOWANCE: u32 = 100;
const COST_AFTER_WORK: u32 = 1;
const COST_AFTER_ONLY_TALK: u32 = 10;

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct State {
    pub agent: Option<String>,
    /// The one watcher that may wake the session.
    pub watcher: Option<String>,
    /// How often this turn was kept from stopping.
    pub continuations: u32,
    pub spent: u32,
    /// Whether the agent has used any tool but ours since it was last kept going.
    pub has_worked: bool,
}

impl State {
    /// Without this bound, two agents could keep answering each other for ever.
    pub fn may_keep_going(&self, at_stop: bool) -> bool {
        self.spent < ALLOWANCE && !(at_stop && self.continuations >= MAX_CONTINUATIONS)
    }

    pub fn kept_going(&mut self, at_stop: bool) {
        self.spent += if std::mem::take(&mut self.has_worked) { COST_AFTER_WORK } else { COST_AFTER_ONLY_TALK };
        self.continuations += u32::from(at_stop);
    }
}

pub struct Session(PathBuf);

impl Session {
    pub fn of(data_dir: &Path, identity: impl Serialize) -> Self {
        let hash = Sha256::digest(serde_json::json!(identity).to_string());
        Self(data_dir.join("sessions").join(format!("{hash:x}.json")))
    }

    pub fn exists(&self) -> bool {
        self.0.exists()
    }

    /// Hooks of one session run in parallel, and only one may hand over a message.
    pub fn lock(&self) -> io::Result<Locked> {
        self.0.parent().map(platform::create_private_dir).transpose()?;
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&self.0)?;
        file.lock()?;
        let saved: State = serde_json::from_str(&io::read_to_string(&file).unwrap_or_default()).unwrap_or_default();
        Ok(Locked { file, state: saved.clone(), saved })
    }

    pub fn forget_others_long_unused(&self) {
        for other in self.0.parent().into_iter().flat_map(fs::read_dir).flatten().flatten() {
            let age = other.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
            if age > Some(FORGET_AFTER) && other.path() != self.0 {
                let _ = fs::remove_file(other.path());
            }
        }
    }
}

pub struct Locked {
    file: File,
    saved: State,
    pub state: State,
}

impl Locked {
    pub fn save(&mut self) -> io::Result<()> {
        if self.state != self.saved {
            let json = serde_json::to_vec(&self.state)?;
            self.file.rewind()?;
            self.file.write_all(&json)?;
            self.file.set_len(json.len() as u64)?;
            self.saved = self.state.clone();
        }
        Ok(())
    }
}
