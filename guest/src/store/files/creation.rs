//! Making a room, with one winner among racing callers even if their names differ in case.
//!
//! The room is built aside, and a slot named after the lower-case name says which build is next.
//! Whoever finds the slot moves that build into place, unless such a room exists by then.

use crate::model::error::{Error, Result};
use crate::model::names::RoomName;
use crate::rules::context::Context;
use crate::store::files::log as store;
use crate::store::files::log::disk::found;
use crate::store::files::room::{INFO_FILE, Info};

const WORKSHOP: &str = ".creating";
const SLOT_FILE: &str = "slot";

pub fn create(cx: &Context, name: &RoomName, info: &Info) -> Result<()> {
    let build = format!("{WORKSHOP}/{name}.{:x}", cx.disk.random());
    let result = prepare(cx, &build, info).and_then(|()| compete(cx, name, &build));
    // After a storage error the slot may still point here, and then someone else will finish the job.
    if !result.as_ref().is_err_and(|error| error.kind == crate::model::error::ErrorKind::Storage) {
        cx.disk.discard(&format!("{build}/{INFO_FILE}"));
        let _ = cx.disk.remove_dir(&build);
    }
    cx.disk.discard(&format!("{build}.{SLOT_FILE}"));
    result
}

fn prepare(cx: &Context, build: &str, info: &Info) -> Result<()> {
    let cannot = |error| Error::storage(format!("cannot create a room: {error}"));
    cx.disk.create_file(&format!("{build}.{SLOT_FILE}"), build.as_bytes(), cx.settings.sync).map_err(cannot)?;
    cx.disk.create_file(&format!("{build}/{INFO_FILE}"), &store::json_line(info), cx.settings.sync).map_err(cannot)
}

fn compete(cx: &Context, name: &RoomName, build: &str) -> Result<()> {
    let mut slot = format!("{WORKSHOP}/{}", name.to_ascii_lowercase());
    loop {
        let next = match store::link(cx, &format!("{build}.{SLOT_FILE}"), &slot)? {
            true => Some(build.to_owned()),
            false => cx.disk.read_file(&slot)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
        };
        let mut existing = twin(cx, name)?;
        if existing.is_none() {
            let Some(next) = next else {
                cx.disk.stat(&format!("{build}.{SLOT_FILE}"))?;
                continue;
            };
            existing = move_into_place(cx, &next)?.map_or_else(|| twin(cx, name), |made| Ok(Some(made)))?;
        }
        let Some(existing) = existing else {
            // The slot outlived its room, which has been deleted since.
            slot.push('+');
            continue;
        };
        cx.disk.discard(&slot);
        if found(cx.disk.stat(build))?.is_none() {
            return Ok(());
        }
        let why = if existing == **name { "" } else { ", and names must differ by more than case" };
        return Err(Error::other("ROOM_ALREADY_EXISTS", format!("Room '{existing}' already exists{why}.")));
    }
}

fn twin(cx: &Context, name: &RoomName) -> Result<Option<String>> {
    Ok(cx.disk.list(".")?.into_iter().find(|other| other.eq_ignore_ascii_case(name)))
}

/// The room's name, unless the build is gone.
fn move_into_place(cx: &Context, build: &str) -> Result<Option<String>> {
    let name = build.strip_prefix(WORKSHOP).and_then(|rest| rest.get(1..)?.split('.').next());
    let Some(name) = name.and_then(|name| RoomName::parse(name).ok()) else { return Ok(None) };
    let moved = found(cx.disk.rename(build, &name))?;
    if cx.settings.sync {
        cx.disk.sync_name(&name);
    }
    Ok(moved.map(|()| name.to_string()))
}
