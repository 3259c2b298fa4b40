//! The backend for rooms that are kept in a data directory.

pub mod locks;

mod tokens;
mod watch;

use std::any::Any;
use std::path::{Path, PathBuf};

use locks::Locks;
use tokens::TokenFiles;
use wasmtime_wasi::{FsPerms, WasiCtxBuilder};
use watch::Watcher;

use crate::platform::{self, FileId};
use crate::sandbox::{Code, GuestStorage, code};
use crate::{Error, Result};

pub struct Directory {
    pub path: PathBuf,
    pub watcher: Watcher,
    pub locks: Locks,
    pub tokens: TokenFiles,
}

impl Directory {
    /// Creates the directory if it is missing, so that only this user can read it.
    pub fn open(path: &Path, uses_events: bool) -> Result<Self> {
        let unusable = |error| Error::storage(format!("cannot use {} as the data directory: {error}", path.display()));
        let path = std::path::absolute(path).map_err(unusable)?;
        let rooms = path.join("rooms");
        platform::create_private_dir(&rooms).map_err(unusable)?;
        // Some systems report events under the path that is left once symbolic links are resolved.
        let watcher = Watcher::new(rooms.canonicalize().map_err(unusable)?, uses_events);
        Ok(Self { watcher, locks: Locks::of(&path), tokens: TokenFiles::of(&path), path })
    }

    pub fn rooms(&self) -> RoomsDirectory {
        RoomsDirectory(self.path.join("rooms"))
    }
}

/// `rooms/`, which is the only part of the data directory that the component can see.
pub struct RoomsDirectory(PathBuf);

impl RoomsDirectory {
    fn cannot_open(&self, error: impl std::fmt::Display) -> Error {
        Error::storage(format!("cannot open {}: {error}. Restore that directory, or restart.", self.0.display()))
    }
}

impl GuestStorage for RoomsDirectory {
    fn code(&self) -> &'static Code {
        &code::ON_FILES
    }

    fn directory_id(&self) -> Result<Option<FileId>> {
        platform::file_id(&self.0).map(Some).map_err(|error| self.cannot_open(error))
    }

    fn configure_wasi(&self, wasi: &mut WasiCtxBuilder) -> Result<Box<dyn Any + Send>> {
        // Without this, every file operation hops to another thread. It must come before the preopen.
        wasi.allow_blocking_current_thread(true);
        wasi.preopened_dir(&self.0, "/rooms", FsPerms::ReadWrite).map_err(|error| self.cannot_open(error))?;
        Ok(Box::new(()))
    }
}
