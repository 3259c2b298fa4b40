//! Keeps two readers of one name, such as a wait and a hook, from being handed the same message.

use std::fs::{File, TryLockError};
use std::time::Duration;

use sha2::{Digest, Sha256};

use crate::api::queues::Turn;
use crate::{Rooms, platform};

/// A paused process must not hold up the mail, and going ahead risks only a repeat.
const PATIENCE: Duration = Duration::from_secs(1);

/// Held from looking at unread messages until they are marked read.
pub struct ReadingTurn {
    _among_processes: Option<File>,
    _in_this_process: Turn,
}

impl Rooms {
    pub(crate) async fn reading_turn(&self, agent: &str) -> ReadingTurn {
        let turn = self.0.readers.turn(agent).await;
        let file = self.lock_file(agent, "");
        let locking = async {
            while file.as_ref().is_some_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock))) {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
        };
        let _ = tokio::time::timeout(PATIENCE, locking).await;
        ReadingTurn { _among_processes: file, _in_this_process: turn }
    }

    /// An empty file for an agent, which the system unlocks when its holder dies.
    pub(crate) fn lock_file(&self, agent: &str, suffix: &str) -> Option<File> {
        let dir = self.0.data_dir.join("locks");
        let path = dir.join(format!("{:x}{suffix}", Sha256::digest(agent)));
        let open = || File::options().append(true).read(true).create(true).open(&path);
        open().or_else(|_| platform::create_private_dir(&dir).and_then(|()| open())).ok()
    }
}
