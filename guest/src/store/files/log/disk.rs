//! The file operations that the store needs, as traits, so that the simulation can stand in for WASI.

use std::io::{self, ErrorKind};

use serde::de::DeserializeOwned;

use crate::model::json;

/// How to open a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Read,
    /// Read and write a file that exists.
    Update,
    /// Read and write, creating the file if need be.
    Write,
    /// Read and write a file that must not exist yet.
    Create,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stat {
    pub size: u64,
    pub modified_ns: u64,
    pub is_dir: bool,
    /// Whether this is an open file that no longer has a name in any directory.
    pub is_unlinked: bool,
}

/// An open file. It stays the same file when its name is removed or given to another.
pub trait File {
    /// May return fewer than `len` bytes. An empty result means the end of the file.
    fn read(&self, offset: u64, len: usize) -> io::Result<Vec<u8>>;
    /// May write only some of the bytes.
    fn write(&self, offset: u64, bytes: &[u8]) -> io::Result<usize>;
    fn stat(&self) -> io::Result<Stat>;
    fn sync(&self) -> io::Result<()>;
}

/// Paths are relative and use `/`. `link` and `rename` are atomic, and `link` never replaces.
///
/// On Windows, any operation can be refused because a file is in use; see [`super::in_use`].
pub trait Disk {
    fn open(&self, path: &str, access: Access) -> io::Result<Box<dyn File>>;
    /// The result keeps referring to the same directory if its name is removed or given to another.
    fn open_dir(&self, path: &str) -> io::Result<Box<dyn Disk>>;
    fn stat(&self, path: &str) -> io::Result<Stat>;
    fn list(&self, dir: &str) -> io::Result<Vec<String>>;
    fn create_dir(&self, path: &str) -> io::Result<()>;
    fn link(&self, from: &str, to: &str) -> io::Result<()>;
    fn rename(&self, from: &str, to: &str) -> io::Result<()>;
    fn remove(&self, path: &str) -> io::Result<()>;
    fn remove_dir(&self, path: &str) -> io::Result<()>;
    /// Whether the disk has Windows's rules for open files and for names.
    fn is_windows(&self) -> bool;
}

/// Turns "not found" into `None`.
pub(crate) fn found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Turns "already exists" into `None`.
pub(crate) fn unless_exists<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(None),
        other => other.map(Some),
    }
}

impl dyn File {
    /// Reads `len` bytes, or up to the end of the file.
    pub(crate) fn read_fully(&self, offset: u64, len: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while bytes.len() < len {
            let part = self.read(offset + bytes.len() as u64, len - bytes.len())?;
            if part.is_empty() {
                break;
            }
            if part.len() == len {
                return Ok(part);
            }
            bytes.reserve_exact(len - bytes.len());
            bytes.extend_from_slice(&part);
        }
        Ok(bytes)
    }

    pub(crate) fn write_fully(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let mut done = 0;
        while done < bytes.len() {
            match self.write(offset + done as u64, &bytes[done..])? {
                0 => return Err(ErrorKind::WriteZero.into()),
                written => done += written,
            }
        }
        Ok(())
    }
}

/// A limit on files that are read whole. It is above the largest slot that any release can have left behind.
const MAX_WHOLE_FILE_BYTES: u64 = 400 << 20;

impl dyn Disk {
    /// Reads a whole file. Returns `None` if it does not exist.
    pub(crate) fn read_file(&self, path: &str) -> io::Result<Option<Vec<u8>>> {
        let Some(file) = found(self.open(path, Access::Read))? else { return Ok(None) };
        match file.stat()?.size {
            size @ ..=MAX_WHOLE_FILE_BYTES => file.read_fully(0, size as usize).map(Some),
            _ => Err(ErrorKind::FileTooLarge.into()),
        }
    }

    /// Reads a small JSON file. One that cannot be parsed counts as absent, so that its room stays usable.
    pub(crate) fn read_json<T: DeserializeOwned>(&self, path: &str) -> io::Result<Option<T>> {
        Ok(self.read_file(path)?.and_then(|bytes| serde_json::from_slice(json::trim(&bytes)).ok()))
    }

    /// Lists a directory. One that does not exist is empty.
    pub(crate) fn list_if_present(&self, dir: &str) -> io::Result<Vec<String>> {
        Ok(found(self.list(dir))?.unwrap_or_default())
    }

    /// Opens a file, first making the directory that its path names if need be.
    pub(crate) fn open_in_dir(&self, path: &str, access: Access) -> io::Result<Box<dyn File>> {
        match self.open(path, access) {
            Err(error) if error.kind() == ErrorKind::NotFound && path.contains('/') => {
                unless_exists(self.create_dir(parent(path)))?;
                self.open(path, access)
            }
            opened => opened,
        }
    }

    /// Writes a new file, and leaves nothing behind if that fails.
    pub(crate) fn create_file(&self, path: &str, bytes: &[u8], sync: bool) -> io::Result<()> {
        let file = self.open_in_dir(path, Access::Create)?;
        let written = file.write_fully(0, bytes).and_then(|()| if sync { file.sync() } else { Ok(()) });
        drop(file);
        written.inspect_err(|_| self.discard(path))
    }

    /// Removes a file and ignores failure. Use it only for files that do no harm if they stay.
    pub(crate) fn discard(&self, path: &str) {
        let _ = self.remove(path);
    }

    /// Flushes every directory above `path`, so that the name survives a power loss. Failure is ignored, because
    /// some systems cannot flush a directory.
    pub(crate) fn sync_dir_entry(&self, path: &str) {
        let _ = self.open(parent(path), Access::Read).and_then(|dir| dir.sync());
        if path.contains('/') {
            self.sync_dir_entry(parent(path));
        }
    }
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or(".", |(dir, _)| dir)
}
