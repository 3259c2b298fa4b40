//! Removing a room. One rename ends it, and whoever deletes next removes what a kill left of its files.

use super::log::Folder;
use super::log::disk::{found, fresh};
use crate::model::error::{Error, Result};
use crate::model::names::RoomName;

const BIN: &str = ".deleting";
/// A write that was under way can put files back for a moment.
const PASSES: usize = 20;

pub fn delete(root: Folder, name: &RoomName) -> Result<()> {
    let cannot = |error| Error::storage(format!("cannot delete room '{name}': {error}"));
    fresh(root.disk.create_dir(BIN)).map_err(cannot)?;
    let moved = found(root.disk.rename(name, &format!("{BIN}/{name}.{:x}", root.runtime.random()))).map_err(cannot)?;
    moved.ok_or_else(|| Error::room_not_found(name, None))?;
    root.disk.sync_name(name);
    for _ in 0..PASSES {
        if empty(root, BIN) {
            return Ok(());
        }
        root.runtime.pause();
    }
    Err(Error::storage(format!("room '{name}' is deleted, but some of its files remain in {BIN}")))
}

/// Whether nothing is left. A link is removed, never followed.
fn empty(root: Folder, dir: &str) -> bool {
    let is_gone = |name: &String| {
        let path = format!("{dir}/{name}");
        found(root.disk.remove(&path)).is_ok() || (empty(root, &path) && found(root.disk.remove_dir(&path)).is_ok())
    };
    root.disk.list(dir).unwrap_or_default().iter().filter(|name| !is_gone(name)).count() == 0
}
