//! Making a room, with one winner among racing callers even if their names differ in case.
//!
//! The room is built aside, and a slot named after the lower-case name says which build is next.
//! Whoever finds the slot moves that build into place, unless such a room exists by then.

use super::info::{self, INFO_FILE};
use super::log::disk::found;
use super::log::{Folder, link};
use crate::model::error::{Error, Result};
use crate::model::names::RoomName;
use crate::store::{Creation, Info};

const WORKSHOP: &str = ".creating";
const SLOT_FILE: &str = "slot";

pub fn create(root: Folder, name: &RoomName, info: &Info) -> Result<Creation> {
    let build = format!("{WORKSHOP}/{name}.{:x}", root.runtime.random());
    let result = prepare(root, &build, info).and_then(|()| compete(root, name, &build));
    // After a storage error the slot may still point here, and then someone else will finish the job.
    if result.is_ok() {
        root.disk.discard(&format!("{build}/{INFO_FILE}"));
        let _ = root.disk.remove_dir(&build);
    }
    root.disk.discard(&format!("{build}.{SLOT_FILE}"));
    result
}

fn prepare(root: Folder, build: &str, info: &Info) -> Result<()> {
    let cannot = |error| Error::storage(format!("cannot create a room: {error}"));
    root.disk.create_file(&format!("{build}.{SLOT_FILE}"), build.as_bytes(), root.syncs()).map_err(cannot)?;
    root.disk.create_file(&format!("{build}/{INFO_FILE}"), &info::encode(info), root.syncs()).map_err(cannot)?;
    if root.syncs() {
        root.disk.sync_name(&format!("{build}/{INFO_FILE}"));
    }
    Ok(())
}

fn compete(root: Folder, name: &RoomName, build: &str) -> Result<Creation> {
    let mut slot = format!("{WORKSHOP}/{}", name.to_ascii_lowercase());
    loop {
        let next = match link(root.disk, &format!("{build}.{SLOT_FILE}"), &slot)? {
            true => Some(build.to_owned()),
            false => root.disk.read_file(&slot)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
        };
        let mut existing = twin(root, name)?;
        if existing.is_none() {
            let Some(next) = next else {
                root.disk.stat(&format!("{build}.{SLOT_FILE}"))?;
                continue;
            };
            existing = move_into_place(root, &next)?.map_or_else(|| twin(root, name), |made| Ok(Some(made)))?;
        }
        let Some(existing) = existing else {
            // The slot outlived its room, which has been deleted since.
            slot.push('+');
            continue;
        };
        root.disk.discard(&slot);
        if root.syncs() {
            root.disk.sync_name(&existing);
        }
        return Ok(if found(root.disk.stat(build))?.is_none() { Creation::Made } else { Creation::Taken(existing) });
    }
}

fn twin(root: Folder, name: &RoomName) -> Result<Option<String>> {
    Ok(root.disk.list(".")?.into_iter().find(|other| other.eq_ignore_ascii_case(name)))
}

/// The room's name, unless the build is gone.
fn move_into_place(root: Folder, build: &str) -> Result<Option<String>> {
    let name = build.strip_prefix(WORKSHOP).and_then(|rest| rest.get(1..)?.split('.').next());
    let Some(name) = name.and_then(|name| RoomName::parse(name).ok()) else { return Ok(None) };
    let moved = found(root.disk.rename(build, &name))?;
    Ok(moved.map(|()| name.to_string()))
}
