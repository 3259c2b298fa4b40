//! The backend for rooms that are kept in a data directory.

pub mod locks;
pub mod machines;

mod rooms_dir;
mod tokens;
mod watch;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use locks::Locks;
use machines::Machines;
use rooms_dir::RoomsDirectory;
use tokens::TokenFiles;
use watch::Watcher;

use crate::options::Purpose;
use crate::platform::RealPath;
use crate::{Error, Options, Result, platform};

/// An empty file, which exists from when `copy` begins to write to the directory until it has verified its work.
const UNFINISHED_COPY: &str = "unfinished-copy";

pub struct Directory {
    pub path: PathBuf,
    pub watcher: Watcher,
    pub locks: Locks,
    pub tokens: TokenFiles,
    pub machines: Arc<Machines>,
    rooms: RoomsDirectory,
}

impl Directory {
    /// If the purpose is to create rooms, a missing directory is created, so that only this user can read it.
    /// Otherwise it counts as having no rooms for as long as it is missing.
    pub fn open(path: &Path, options: &Options) -> Result<Self> {
        let unusable = |error| Error::storage(format!("cannot use {} as the data directory: {error}", path.display()));
        let path = std::path::absolute(path).map_err(unusable)?;
        let rooms_path = path.join("rooms");
        // A directory of agent-communication-mcp can list rooms before it has a place for them.
        let needs_rooms = || options.purpose == Purpose::Create || path.join("rooms.json").exists();
        let exists = rooms_path.try_exists().map_err(unusable)? || needs_rooms();
        let mut watched_path = rooms_path.clone();
        if exists {
            platform::create_private_dir(&rooms_path).map_err(unusable)?;
            // Some systems report events under the path that is left once symbolic links are resolved.
            watched_path = rooms_path.real_path().map_err(unusable)?;
        }
        let machines = Arc::new(Machines::of(&path));
        let rooms = RoomsDirectory {
            path: rooms_path,
            may_be_missing: !exists,
            only_reads: options.purpose == Purpose::Read,
            machines: machines.clone(),
        };
        let watcher = Watcher::new(watched_path, options.file_events);
        Ok(Self { watcher, locks: Locks::of(&path), tokens: TokenFiles::of(&path), machines, rooms, path })
    }

    pub fn has_unfinished_copy(&self) -> bool {
        self.path.join(UNFINISHED_COPY).exists()
    }

    pub fn set_unfinished_copy(&self, is_unfinished: bool) -> Result<()> {
        let mark = self.path.join(UNFINISHED_COPY);
        let outcome = if is_unfinished { std::fs::write(&mark, "") } else { std::fs::remove_file(&mark) };
        outcome.map_err(|error| Error::storage(format!("cannot use {}: {error}", mark.display())))
    }

    pub fn rooms(&self) -> RoomsDirectory {
        self.rooms.clone()
    }
}
