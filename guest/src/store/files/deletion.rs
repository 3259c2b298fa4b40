//! Deleting a room.
//!
//! One atomic rename moves the room into a trash directory, which is then emptied. If the process is killed before
//! that is done, the next attempt at any deletion, the next `doctor` or the next erasing of a text removes what is left.

use super::log::Folder;
use super::log::disk::{found, unless_exists};
use crate::model::error::{Error, Result};
use crate::model::names::RoomName;

const TRASH_DIR: &str = ".deleting";
/// Emptying the trash is tried this often, because a write that is still running can add files to the room.
const PASSES: usize = 20;

pub fn delete(root: Folder, name: &RoomName) -> Result<()> {
    let cannot = |error| Error::storage(format!("cannot delete room '{name}': {error}"));
    unless_exists(root.disk.create_dir(TRASH_DIR)).map_err(cannot)?;
    let trashed = format!("{TRASH_DIR}/{name}.{:x}", root.runtime.random());
    if found(root.disk.rename(name, &trashed)).map_err(cannot)?.is_none() {
        return Err(Error::room_not_found(name, None));
    }
    root.disk.sync_dir_entry(name);
    empty_trash(root)
}

pub fn empty_trash(root: Folder) -> Result<()> {
    for _ in 0..PASSES {
        if remove_contents(root, TRASH_DIR) {
            return Ok(());
        }
        root.runtime.pause();
    }
    Err(Error::storage(format!("some files of deleted rooms cannot be removed from {TRASH_DIR}")))
}

/// Removes all that it can, and returns whether that was everything. A symbolic link is removed, never followed.
fn remove_contents(root: Folder, dir: &str) -> bool {
    let mut is_empty = true;
    for name in root.disk.list(dir).unwrap_or_default() {
        let path = format!("{dir}/{name}");
        if found(root.disk.remove(&path)).is_err() {
            is_empty &= remove_contents(root, &path) && found(root.disk.remove_dir(&path)).is_ok();
        }
    }
    is_empty
}
