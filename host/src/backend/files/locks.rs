//! Locks by agent, in `locks/`, which the system releases when their holder dies.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};

/// A paused process must not hold up the mail, and going ahead risks only a repeat.
const PATIENCE: Duration = Duration::from_secs(1);
const SERVED: &str = ".served";

pub struct Locks {
    dir: PathBuf,
}

/// Held by each server of an agent.
pub struct Serving(Option<File>);

impl Locks {
    pub fn of(data_dir: &Path) -> Self {
        Self { dir: data_dir.join("locks") }
    }

    /// The lock lasts while the file is open.
    pub async fn read_as(&self, agent: &str) -> Option<File> {
        let file = self.open(agent, "");
        let locking = async {
            while file.as_ref().is_some_and(is_held) {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
        };
        let _ = tokio::time::timeout(PATIENCE, locking).await;
        file
    }

    pub fn serve(&self, agent: &str) -> Serving {
        Serving(self.open(agent, SERVED).filter(|file| file.lock_shared().is_ok()))
    }

    /// Whether an agent has a server other than `ours`.
    pub fn is_served(&self, agent: &str, ours: Option<&Serving>) -> bool {
        let ours = ours.and_then(|ours| ours.0.as_ref());
        let _ = ours.map(File::unlock);
        let is_served = self.open(agent, SERVED).is_some_and(|file| is_held(&file));
        let _ = ours.map(File::lock_shared);
        is_served
    }

    /// Makes one level only, so that it never brings back a data directory that was removed.
    fn open(&self, agent: &str, suffix: &str) -> Option<File> {
        let path = self.dir.join(format!("{:x}{suffix}", Sha256::digest(agent)));
        let open = || File::options().append(true).read(true).create(true).open(&path);
        open().ok().or_else(|| {
            let _ = fs::create_dir(&self.dir);
            open().ok()
        })
    }
}

/// Takes the lock if it is not.
fn is_held(file: &File) -> bool {
    matches!(file.try_lock(), Err(TryLockError::WouldBlock))
}
