//! The files of agent-communication-mcp, whose data directories open here. They are never changed.

use std::collections::BTreeMap;

use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::model::error::{Error, Result};
use crate::model::member::{Member, Profile};
use crate::model::metadata;
use crate::model::names::RoomName;
use crate::model::record::Record;
use crate::rules::context::Context;
use crate::rules::position::{Mark, Position};
use crate::store::files::log as store;
use crate::store::files::log::disk::{Access, fresh};
use crate::store::files::room::{FORMAT, INFO_FILE, Info, Room};
use crate::store::files::roster::Members;

/// Holds the hash of the `rooms.json` that was adopted, so that a room deleted since stays deleted.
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

/// Every step may be repeated, so processes can race and die here.
pub fn adopt_rooms(cx: &Context, json: &[u8]) -> Result<()> {
    let hash = format!("{:016x}", xxh3_64(json)).into_bytes();
    if store::trim(json).is_empty() || cx.disk.read_file(ADOPTED_FILE)?.as_ref() == Some(&hash) {
        return Ok(());
    }
    let list: RoomList = serde_json::from_slice(store::trim(json))
        .map_err(|error| Error::storage(format!("rooms.json is not a list of rooms: {error}")))?;
    for (name, info) in list.rooms {
        let Ok(name) = RoomName::parse(&name) else { continue };
        fresh(cx.disk.create_dir(&name))?;
        let staged = format!("{name}/.pending/{INFO_FILE}.{:x}", cx.disk.random());
        cx.disk.create_file(&staged, &store::json_line(&Info { format: FORMAT, ..info }), cx.settings.sync)?;
        let linked = store::link(cx, &staged, &format!("{name}/{INFO_FILE}"));
        cx.disk.discard(&staged);
        linked?;
    }
    Ok(cx.disk.open(ADOPTED_FILE, Access::Write)?.write_fully(0, &hash)?)
}

pub fn members(room: &Room) -> Result<Members> {
    let Some(PresenceFile { users }) = store::read_json(room.cx, &room.path("presence.json"))? else {
        return Ok(Members::new());
    };
    let mut read: BTreeMap<String, ReadStatus> =
        store::read_json(room.cx, &room.path("read_status.json"))?.unwrap_or_default();
    let members = users.into_iter().map(|(name, User { status, joined_at, profile })| {
        let profile =
            profile.map(|old| Profile { metadata: old.metadata.map(|json| metadata::compact(&json).0), ..old });
        let last_read = read.remove(&name);
        let mark = last_read.map(|last| Mark { seq: 0, id: last.last_read_message_id, at: last.last_read_timestamp });
        let position = mark.map(|mark| Position { all: Some(mark), ..Position::default() });
        (name, Member { joined_at, left: status == "offline", profile, position, claims: Vec::new() })
    });
    Ok(members.collect())
}

/// The original logged the start and the end of every wait.
pub fn is_wait_notice(record: &Record) -> bool {
    #[derive(Deserialize)]
    struct Metadata {
        r#type: String,
    }
    let metadata = || serde_json::from_str::<Metadata>(record.metadata?.get()).ok();
    record.agent_name == "system" && metadata().is_some_and(|metadata| metadata.r#type == "system")
}
