//! Waiting for files that are in use, which only Windows makes necessary.
//!
//! There, a file cannot be removed, renamed or replaced while anyone has it open under any of its names, and a
//! directory cannot be renamed while anything in it is open. In turn, a file cannot be opened at the moment at which
//! someone removes or renames it. A [`Disk`] reports all of these as [`ErrorKind::ResourceBusy`].
//!
//! A refused operation has no effect, so repeating it is the same as having been paused before it, which the
//! protocol allows for. No call keeps a file open after it has ended, so the wait is short unless another program
//! has the file.

use std::io::{self, ErrorKind};
use std::rc::Rc;

use super::Folder;
use super::disk::{Access, Disk, File, Stat};
use crate::model::error::{Error, Result};
use crate::model::runtime::Runtime;

/// A short time-out for writes must not make a read fail because a file was in use for a moment.
const MIN_WAIT_MS: u64 = 1000;
/// An operation gets this many attempts even after its time-out, because its process may have been paused meanwhile.
const MIN_ATTEMPTS: u32 = 8;

/// The error that a [`Disk`] gives. Windows has one code for a file that is in use and for one that is forbidden.
pub fn in_use() -> io::Error {
    io::Error::new(ErrorKind::ResourceBusy, "another program has it open, or Windows denies access to it")
}

pub fn is_in_use(error: &io::Error) -> bool {
    error.kind() == ErrorKind::ResourceBusy
}

/// Repeats `operation` while its file is in use, up to the lock timeout. The caller must not have that file open.
pub fn patiently<T>(runtime: &Runtime, mut operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let mut patience = Patience::default();
    loop {
        match operation() {
            Err(error) if is_in_use(&error) && patience.pause(runtime) => {}
            outcome => return outcome,
        }
    }
}

#[derive(Default)]
struct Patience {
    started_ms: Option<u64>,
    attempts: u32,
}

impl Patience {
    /// Pauses before the next attempt, or returns false if it is time to give up.
    fn pause(&mut self, runtime: &Runtime) -> bool {
        let now_ms = runtime.now_ms();
        let waited_ms = now_ms.abs_diff(*self.started_ms.get_or_insert(now_ms));
        self.attempts += 1;
        if waited_ms > runtime.settings.lock_timeout_ms.max(MIN_WAIT_MS) && self.attempts >= MIN_ATTEMPTS {
            return false;
        }
        runtime.pause();
        true
    }
}

impl Folder<'_> {
    /// Opens a file that the call cannot do without.
    pub fn open(&self, path: &str, access: Access) -> io::Result<Box<dyn File>> {
        match access {
            // The disk itself waits for these.
            Access::Read => self.disk.open(path, access),
            _ => patiently(self.runtime, || self.disk.open(path, access)),
        }
    }

    pub fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        patiently(self.runtime, || self.disk.rename(from, to))
    }

    /// Removes a file that must not stay, unless it is gone already. A directory in its place is not ours, and stays.
    pub fn erase(&self, path: &str) -> Result<()> {
        let Err(error) = patiently(self.runtime, || self.disk.remove(path)) else { return Ok(()) };
        let is_gone = matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
        if is_gone || self.disk.stat(path).is_ok_and(|stat| stat.is_dir) {
            return Ok(());
        }
        Err(Error::storage(format!("cannot remove {}/{path}: {error}", self.name)))
    }
}

/// A disk on which every read and every link waits for a file that is in use.
///
/// Other changes do not wait, because many are optional, such as saving the index, and a read-only directory would
/// hold up each of them. Those that matter go through the methods of [`Folder`] above.
pub struct PatientDisk {
    pub disk: Box<dyn Disk>,
    pub runtime: Rc<Runtime>,
}

impl Disk for PatientDisk {
    fn open(&self, path: &str, access: Access) -> io::Result<Box<dyn File>> {
        match access {
            Access::Read => patiently(&self.runtime, || self.disk.open(path, access)),
            _ => self.disk.open(path, access),
        }
    }

    fn open_dir(&self, path: &str) -> io::Result<Box<dyn Disk>> {
        let disk = patiently(&self.runtime, || self.disk.open_dir(path))?;
        Ok(Box::new(Self { disk, runtime: self.runtime.clone() }))
    }

    fn stat(&self, path: &str) -> io::Result<Stat> {
        patiently(&self.runtime, || self.disk.stat(path))
    }

    fn list(&self, dir: &str) -> io::Result<Vec<String>> {
        patiently(&self.runtime, || self.disk.list(dir))
    }

    fn create_dir(&self, path: &str) -> io::Result<()> {
        self.disk.create_dir(path)
    }

    fn link(&self, from: &str, to: &str) -> io::Result<()> {
        patiently(&self.runtime, || self.disk.link(from, to))
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.disk.rename(from, to)
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        self.disk.remove(path)
    }

    fn remove_dir(&self, path: &str) -> io::Result<()> {
        self.disk.remove_dir(path)
    }

    fn is_windows(&self) -> bool {
        self.disk.is_windows()
    }
}
