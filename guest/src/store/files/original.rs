//! Reading the files of agent-communication-mcp, so that its data directories open here. They are never changed.

use std::collections::BTreeMap;

use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use super::creation;
use super::info::{self, INFO_FILE};
use super::log::disk::{Access, unless_exists};
use super::log::{Folder, link};
use crate::model::error::{Error, Result};
use crate::model::member::{Member, Members, Profile};
use crate::model::names::RoomName;
use crate::model::position::{Mark, Position};
use crate::model::{json, metadata};
use crate::store::Info;

/// Holds the hash of the `rooms.json` that was adopted. Adopting it again would bring back rooms deleted since.
const ADOPTED_FILE: &str = ".adopted";

#[derive(Deserialize)]
struct RoomList {
    rooms: BTreeMap<String, Info>,
}

#[derive(Default, Deserialize)]
struct PresenceFile {
    users: BTreeMap<String, User>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct User {
    status: String,
    joined_at: String,
    profile: Option<Profile>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ReadStatus {
    last_read_message_id: String,
    last_read_timestamp: String,
}

/// Creates the rooms that `rooms.json` lists. Every step is safe to repeat, so processes may race or die here.
pub fn adopt_rooms(root: Folder, text: &[u8]) -> Result<()> {
    let hash = format!("{:016x}", xxh3_64(text)).into_bytes();
    if json::trim(text).is_empty() || root.disk.read_file(ADOPTED_FILE)?.as_ref() == Some(&hash) {
        return Ok(());
    }
    let list: RoomList = serde_json::from_slice(json::trim(text))
        .map_err(|error| Error::storage(format!("rooms.json is not a list of rooms: {error}")))?;
    for (name, info) in list.rooms {
        let Ok(name) = RoomName::parse(&name) else { continue };
        if creation::is_reserved(root, &name) {
            continue;
        }
        unless_exists(root.disk.create_dir(&name))?;
        let staged = format!("{name}/.pending/{INFO_FILE}.{:x}", root.runtime.random());
        root.disk.create_file(&staged, &info::encode(&info), root.syncs())?;
        let linked = link(root.disk, &staged, &format!("{name}/{INFO_FILE}"));
        root.disk.discard(&staged);
        linked?;
    }
    Ok(root.disk.open(ADOPTED_FILE, Access::Write)?.write_fully(0, &hash)?)
}

/// The members and read positions that agent-communication-mcp recorded for a room.
pub fn members(room: Folder) -> Result<Members> {
    let Some(PresenceFile { users }) = room.disk.read_json("presence.json")? else {
        return Ok(Members::new());
    };
    let mut read: BTreeMap<String, ReadStatus> = room.disk.read_json("read_status.json")?.unwrap_or_default();
    let members = users.into_iter().map(|(name, User { status, joined_at, profile })| {
        let profile =
            profile.map(|old| Profile { metadata: old.metadata.map(|json| metadata::compact(&json).0), ..old });
        let last_read = read.remove(&name);
        let mark = last_read.map(|last| Mark { seq: 0, id: last.last_read_message_id, at: last.last_read_timestamp });
        let position = mark.map(|mark| Position { all: Some(mark), ..Position::default() });
        (name, Member { joined_at, left: status == "offline", profile, position, ..Member::default() })
    });
    Ok(members.collect())
}
