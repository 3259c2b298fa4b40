//! File locks by agent, in `locks/`. The system releases them when their holder dies.
//!
//! They only prevent repeated mail and wrong presence, so a caller goes ahead without a lock that cannot be had.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};
use tokio::time::Instant;

use crate::backend::reader_lock::MAX_HOLD;
use crate::minor_failures::tolerate;
use crate::platform;

const RETRY_EVERY: Duration = Duration::from_millis(1);
/// `locks/` is made again only after it has been missing for this long, so as not to undo a removal of all the data.
const RECREATE_AFTER: Duration = Duration::from_secs(30);
const READER_SUFFIX: &str = "";
const SERVER_SUFFIX: &str = ".served";

pub struct Locks {
    dir: PathBuf,
    dir_state: Mutex<DirState>,
}

/// What this process knows about `locks/`.
#[derive(Clone, Copy)]
enum DirState {
    NeverSeen,
    Present,
    MissingSince(Instant),
}

/// A shared lock, which every server of an agent holds.
pub struct ServerLock(Option<File>);

impl Locks {
    pub fn of(data_dir: &Path) -> Self {
        Self { dir: data_dir.join("locks"), dir_state: Mutex::new(DirState::NeverSeen) }
    }

    /// Waits for the exclusive lock on an agent's mail, which lasts until the file is closed.
    ///
    /// The lock is not fair, so others may take it in turn for a long time. That is no reason to go ahead without it.
    /// Each holder sets the file's modification time, and a waiter gives up only if that stays the same for too long.
    pub async fn lock_reader(&self, agent: &str) -> Option<File> {
        let file = self.open(agent, READER_SUFFIX)?;
        let mut holders_mark = None;
        let mut held_since = Instant::now();
        while is_taken(file.try_lock()) {
            let mark = file.metadata().and_then(|metadata| metadata.modified()).ok();
            if mark != holders_mark {
                holders_mark = mark;
                held_since = Instant::now();
            } else if held_since.elapsed() > MAX_HOLD.get() {
                return None;
            }
            tokio::time::sleep(RETRY_EVERY).await;
        }
        tolerate("mark a reader's lock as taken", file.set_modified(SystemTime::now()));
        Some(file)
    }

    pub fn serve(&self, agent: &str) -> ServerLock {
        let file = self.open(agent, SERVER_SUFFIX);
        if let Some(file) = &file {
            tolerate("record that an agent has a server", file.lock_shared());
        }
        ServerLock(file)
    }

    /// Whether an agent has a server other than `ours`. It has if the exclusive lock cannot be taken while our own
    /// shared lock is briefly released.
    pub fn is_served(&self, agent: &str, ours: Option<&ServerLock>) -> bool {
        let ours = ours.and_then(|ours| ours.0.as_ref());
        if let Some(file) = ours {
            tolerate("look for an agent's other servers", platform::unlock(file));
        }
        let is_served = self.open(agent, SERVER_SUFFIX).is_some_and(|file| is_taken(file.try_lock()));
        if let Some(file) = ours {
            tolerate("record that an agent has a server", file.lock_shared());
        }
        is_served
    }

    /// The file is named by a hash, because an agent's name may hold characters that a file's name may not.
    fn open(&self, agent: &str, suffix: &str) -> Option<File> {
        let path = self.dir.join(format!("{:x}{suffix}", Sha256::digest(agent)));
        let open = || File::options().append(true).read(true).create(true).open(&path);
        // Windows also says that a path is not found if a file is in the place of its directory.
        let is_missing = |opened: &io::Result<File>| {
            matches!(opened, Err(error) if error.kind() == ErrorKind::NotFound) && !self.dir.is_file()
        };
        let mut state = self.dir_state.lock().expect("nothing panics under this lock");
        let mut opened = open();
        if is_missing(&opened) {
            match *state {
                DirState::Present => *state = DirState::MissingSince(Instant::now()),
                DirState::MissingSince(since) if since.elapsed() < RECREATE_AFTER => {}
                DirState::MissingSince(_) | DirState::NeverSeen => opened = self.create_dir().and_then(|()| open()),
            }
        }
        if is_missing(&opened) {
            // Logging this would put a file into the directory that is being removed.
            return None;
        }
        *state = DirState::Present;
        tolerate("open a lock file", opened)
    }

    /// Creates `locks/` but not its parents, so that it never brings back a data directory that was removed.
    fn create_dir(&self) -> io::Result<()> {
        match fs::create_dir(&self.dir) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
            created => created,
        }
    }
}

/// Whether an attempt to lock failed because someone else has the lock. On a file system without locks, nobody has.
fn is_taken(attempt: Result<(), TryLockError>) -> bool {
    matches!(attempt, Err(TryLockError::WouldBlock))
}
