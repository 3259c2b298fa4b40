//! Steps on files that several parts need.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::platform;

/// Removes a file, or a directory with all that is in it, if it exists. A link is not followed.
pub fn remove(path: &Path) -> Result<()> {
    let removed = match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    };
    match removed {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", path.display())),
    }
}

/// Writes a file so that a kill leaves either its old content or its new.
pub fn replace(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let staged = path.with_added_extension("new");
    let written = fs::write(&staged, content).and_then(|()| platform::rename(&staged, path));
    written.with_context(|| format!("cannot write {}", path.display()))
}

pub fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// What a directory holds, or nothing if it cannot be read.
pub fn entries(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Gives `None` if someone else has the lock. It lasts until every copy of the file is closed.
pub fn try_lock(path: &Path) -> Result<Option<File>> {
    let context = || format!("cannot lock {}", path.display());
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path).with_context(context)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error).with_context(context),
    }
}
