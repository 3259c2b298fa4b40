//! `rooms/`, which is the only part of the data directory that the component can see.

use std::any::Any;
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;

use wasmtime_wasi::{FsPerms, WasiCtxBuilder};

use super::machines::Machines;
use crate::minor_failures::tolerate;
use crate::platform::{self, FileId};
use crate::sandbox::{Code, GuestStorage, code};
use crate::{Error, Result};

const PATH_IN_GUEST: &str = "/rooms";

#[derive(Clone)]
pub struct RoomsDirectory {
    pub(super) path: PathBuf,
    /// Whether it has yet to be created. If one that did exist goes missing, that is an error.
    pub(super) may_be_missing: bool,
    pub(super) only_reads: bool,
    pub(super) machines: Arc<Machines>,
}

impl RoomsDirectory {
    fn cannot_open(&self, error: impl std::fmt::Display) -> Error {
        Error::storage(format!("cannot open {}: {error}. Restore that directory, or restart.", self.path.display()))
    }
}

impl GuestStorage for RoomsDirectory {
    fn code(&self) -> &'static Code {
        &code::ON_FILES
    }

    /// This runs before every call, so it is also where a machine that must not write is refused.
    fn directory_id(&self) -> Result<Option<FileId>> {
        let id = match platform::file_id(&self.path) {
            Ok(id) => id,
            Err(error) if error.kind() == ErrorKind::NotFound && self.may_be_missing => return Ok(None),
            Err(error) => return Err(self.cannot_open(error)),
        };
        if !self.only_reads {
            self.machines.admit_writer()?;
        }
        Ok(Some(id))
    }

    fn configure_wasi(&self, wasi: &mut WasiCtxBuilder) -> Result<Box<dyn Any + Send>> {
        // Without this, every file operation hops to another thread. It must come before the preopen.
        wasi.allow_blocking_current_thread(true);
        if self.may_be_missing && self.directory_id()?.is_none() {
            preopen_empty_directory(wasi)?;
            return Ok(Box::new(()));
        }
        // Even a read writes to the index, which only the machine that was admitted as the writer may do.
        let must_not_write = self.only_reads && self.machines.is_shared();
        let permissions = if must_not_write { FsPerms::ReadOnly } else { FsPerms::ReadWrite };
        wasi.preopened_dir(&self.path, PATH_IN_GUEST, permissions).map_err(|error| self.cannot_open(error))?;
        Ok(Box::new(()))
    }
}

/// Lets the component answer as it does for any store without rooms. The directory is removed as soon as it is open.
fn preopen_empty_directory(wasi: &mut WasiCtxBuilder) -> Result<()> {
    let path = std::env::temp_dir().join(format!("agent-rooms-{}", uuid::Uuid::new_v4()));
    let failed = |cause: String| Error::storage(format!("there are no rooms yet, and {} {cause}", path.display()));
    fs::create_dir(&path).map_err(|error| failed(format!("cannot be made: {error}")))?;
    let opened = wasi.preopened_dir(&path, PATH_IN_GUEST, FsPerms::ReadOnly).map(drop);
    tolerate("remove a temporary directory", fs::remove_dir(&path));
    opened.map_err(|error| failed(format!("cannot be opened: {error}")))
}
