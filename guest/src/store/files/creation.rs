//! Creating a room, so that exactly one of several racing callers wins, even if their names differ in letter case.
//!
//! Each caller prepares the room in a staging directory, its *build*. It then tries to hard-link a file that names
//! the build to the *slot*, a path made from the room's name in lower case. Only one link can succeed. Every caller
//! then moves the build that the slot names into place, unless the room exists by then, so a winner that dies
//! blocks nobody.

use super::info::{self, INFO_FILE};
use super::log::disk::found;
use super::log::{Folder, link};
use crate::model::error::{Error, Result};
use crate::model::names::RoomName;
use crate::store::{Creation, Info};

const STAGING_DIR: &str = ".creating";
const SLOT_FILE: &str = "slot";

pub fn create(root: Folder, name: &RoomName, info: &Info) -> Result<Creation> {
    if is_reserved(root, name) {
        return Err(Error::validation(format!(
            "roomName '{name}' is the name of a device on Windows, so no directory can have it. Choose another name."
        )));
    }
    let build = format!("{STAGING_DIR}/{name}.{:x}", root.runtime.random());
    let result = prepare(root, &build, info).and_then(|()| compete(root, name, &build));
    // After a storage error the slot may still name this build, so it is left for another caller to move into place.
    if result.is_ok() {
        root.disk.discard(&format!("{build}/{INFO_FILE}"));
        let _ = root.disk.remove_dir(&build);
    }
    let _ = root.erase(&format!("{build}.{SLOT_FILE}"));
    result
}

/// Whether the system keeps this name for a device, so that no room can have it.
pub fn is_reserved(root: Folder, name: &RoomName) -> bool {
    let is_device = matches!(
        name.to_ascii_lowercase().as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    );
    is_device && root.disk.is_windows()
}

/// Removes the descriptions in the builds of a room that exists, which killed creators have left. The builds themselves
/// stay, because a creator that finds its build gone takes that for having won.
pub fn erase_descriptions(root: Folder, name: &RoomName) -> Result<()> {
    for build in root.disk.list_if_present(STAGING_DIR)? {
        if build.split_once('.').is_some_and(|(of, _)| of.eq_ignore_ascii_case(name)) {
            root.erase(&format!("{STAGING_DIR}/{build}/{INFO_FILE}"))?;
        }
    }
    Ok(())
}

fn prepare(root: Folder, build: &str, info: &Info) -> Result<()> {
    let cannot = |error| Error::storage(format!("cannot create a room: {error}"));
    root.disk.create_file(&format!("{build}.{SLOT_FILE}"), build.as_bytes(), root.syncs()).map_err(cannot)?;
    root.disk.create_file(&format!("{build}/{INFO_FILE}"), &info::encode(info), root.syncs()).map_err(cannot)?;
    if root.syncs() {
        root.disk.sync_dir_entry(&format!("{build}/{INFO_FILE}"));
    }
    Ok(())
}

fn compete(root: Folder, name: &RoomName, build: &str) -> Result<Creation> {
    let mut slot = format!("{STAGING_DIR}/{}", name.to_ascii_lowercase());
    loop {
        let winning_build = if link(root.disk, &format!("{build}.{SLOT_FILE}"), &slot)? {
            Some(build.to_owned())
        } else {
            root.disk.read_file(&slot)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        };
        let mut existing = find_in_any_case(root, name)?;
        if existing.is_none() {
            let Some(winning_build) = winning_build else {
                // The slot has just been freed, so try again. If our own file is gone, no link can ever succeed.
                root.disk.stat(&format!("{build}.{SLOT_FILE}"))?;
                continue;
            };
            existing = match move_into_place(root, &winning_build)? {
                Some(made) => Some(made),
                None => find_in_any_case(root, name)?,
            };
        }
        let Some(existing) = existing else {
            // The slot was left by the creation of a room that has since been deleted. All callers move on to the
            // same longer name.
            slot.push('+');
            continue;
        };
        root.disk.discard(&slot);
        if root.syncs() {
            root.disk.sync_dir_entry(&existing);
        }
        let our_build_was_moved = found(root.disk.stat(build))?.is_none();
        return Ok(if our_build_was_moved { Creation::Made } else { Creation::Taken(existing) });
    }
}

fn find_in_any_case(root: Folder, name: &RoomName) -> Result<Option<String>> {
    Ok(root.disk.list(".")?.into_iter().find(|other| other.eq_ignore_ascii_case(name)))
}

/// Renames a build to the room's name, and returns that name. Returns `None` if the build no longer exists.
fn move_into_place(root: Folder, build: &str) -> Result<Option<String>> {
    let name = build.strip_prefix(STAGING_DIR).and_then(|rest| rest.get(1..)?.split('.').next());
    let Some(name) = name.and_then(|name| RoomName::parse(name).ok()) else { return Ok(None) };
    let moved = found(root.rename(build, &name))?;
    Ok(moved.map(|()| name.to_string()))
}
