//! Deleting a room.
//!
//! One atomic rename moves the room into a trash directory, which is then emptied. If the process is killed before
//! that is done, the next attempt at any deletion, the next `doctor` or the next erasing of a text removes what is left.
//!
//! Windows refuses the rename while any call is in the room. So that a busy room has a moment without one, the deleter
//! then creates a priority file, and new calls hold back while that exists.

use super::log::disk::{found, unless_exists};
use super::log::in_use::{in_use, is_in_use, patiently};
use super::log::{Folder, Priority, hold_back};
use crate::model::error::{Error, Result};
use crate::model::names::RoomName;

const TRASH_DIR: &str = ".deleting";
/// Emptying the trash is tried this often, because a write that is still running can add files to the room.
const PASSES: usize = 20;

pub fn delete(root: Folder, name: &RoomName) -> Result<()> {
    let cannot = |error| Error::storage(format!("cannot delete room '{name}': {error}"));
    unless_exists(root.disk.create_dir(TRASH_DIR)).map_err(cannot)?;
    let trashed = format!("{TRASH_DIR}/{name}.{:x}", root.runtime.random());
    let priority_file = priority_file(name);
    let priority = Priority::new(root, &priority_file);
    let moved = patiently(root.runtime, || {
        let moved = root.disk.rename(name, &trashed);
        if moved.as_ref().is_err_and(is_in_use) {
            priority.ask();
        }
        moved
    });
    drop(priority);
    if moved.as_ref().is_err_and(is_in_use) {
        return Err(Error::storage(format!(
            "cannot delete room '{name}': another program has its directory or one of its files open, or Windows denies \
             access to it. Nothing was deleted"
        )));
    }
    if found(moved).map_err(cannot)?.is_none() {
        return Err(Error::room_not_found(name, None));
    }
    root.disk.sync_dir_entry(name);
    empty_trash(root)
}

/// Waits while someone is trying to delete the room.
pub fn give_way(root: Folder, name: &RoomName) {
    if root.disk.is_windows() {
        hold_back(root, &priority_file(name));
    }
}

fn priority_file(name: &RoomName) -> String {
    format!("{TRASH_DIR}/{name}.turn")
}

pub fn empty_trash(root: Folder) -> Result<()> {
    for _ in 0..PASSES {
        if remove_contents(root, TRASH_DIR) {
            return Ok(());
        }
        root.runtime.pause();
    }
    let failure = format!("some files of deleted rooms cannot be removed from {TRASH_DIR}");
    if !root.disk.is_windows() {
        return Err(Error::storage(failure));
    }
    let pass = || if remove_contents(root, TRASH_DIR) { Ok(()) } else { Err(in_use()) };
    patiently(root.runtime, pass).map_err(|error| Error::storage(format!("{failure}: {error}")))
}

/// Removes all that it can, and returns whether that was everything. A symbolic link is removed, never followed.
fn remove_contents(root: Folder, dir: &str) -> bool {
    let names = root.disk.list(dir);
    let mut is_empty = !names.as_ref().is_err_and(is_in_use);
    for name in names.unwrap_or_default() {
        let path = format!("{dir}/{name}");
        if found(root.disk.remove(&path)).is_err() {
            is_empty &= remove_contents(root, &path) && found(root.disk.remove_dir(&path)).is_ok();
        }
    }
    is_empty
}
