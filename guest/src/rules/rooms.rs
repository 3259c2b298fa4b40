//! Listing, measuring and clearing rooms.

use std::collections::BTreeSet;

use crate::model::error::{Error, ErrorKind, Result};
use crate::model::names::{AgentName, RoomName};
use crate::model::time;
use crate::model::validate;
use crate::rules::budget::Slice;
use crate::rules::context::Context;
use crate::rules::members;
use crate::rules::teamwork::attachments;
pub use crate::store::files::checkup::check_room;
use crate::store::files::creation;
use crate::store::files::original;
use crate::store::files::room::{FORMAT, Info, Room};
use crate::wit::rooms::{self as wit, RoomList, RoomStatus, Status};

const MAX_DESCRIPTION_CHARS: usize = 200;

pub fn create_room(cx: &Context, room_name: String, description: Option<String>) -> Result<()> {
    let name = RoomName::parse(&room_name)?;
    validate::optional_length("description", description.as_deref(), MAX_DESCRIPTION_CHARS)?;
    creation::create(cx, &name, &Info { format: FORMAT, description, created_at: Some(time::format(cx.disk.now_ms())) })
}

pub fn adopt_rooms(cx: &Context, json: Vec<u8>) -> Result<()> {
    original::adopt_rooms(cx, &json)
}

pub fn list_rooms(cx: &Context, agent_name: Option<String>) -> Result<Vec<wit::Room>> {
    Ok(list_rooms_v2(cx, agent_name, None, None)?.rooms)
}

pub fn list_rooms_v2(
    cx: &Context,
    agent_name: Option<String>,
    limit: Option<u32>,
    offset: Option<u32>,
) -> Result<RoomList> {
    let (agent, mut slice) = (agent_name.as_deref().map(AgentName::parse).transpose()?, Slice::new(limit, offset)?);
    let mut rooms = Vec::new();
    for name in cx.one_or_all_rooms(None)? {
        let is_listed = |room: &Room| agent.as_ref().map_or(Ok(true), |agent| room.has_member(agent));
        match cx.in_room(&name, is_listed) {
            Ok(false) => continue,
            Err(error) if error.kind == ErrorKind::RoomNotFound => continue,
            _ if !slice.takes_next() => {}
            listed => match listed.and_then(|_| cx.in_room(&name, listing_of)) {
                Err(error) if error.kind == ErrorKind::RoomNotFound => {}
                Err(error) if error.kind == ErrorKind::Storage => rooms.push(unreadable(&name, error)),
                listing => rooms.push(listing?),
            },
        }
        if slice.has_more() == Some(true) {
            break;
        }
    }
    Ok(RoomList { rooms, has_more: slice.has_more() })
}

fn unreadable(name: &RoomName, error: Error) -> wit::Room {
    let (description, created_at, message_count, user_count, last_seq) = Default::default();
    let (name, warning) = (name.to_string(), Some(error.message));
    wit::Room { name, description, created_at, message_count, user_count, last_seq, warning }
}

fn listing_of(room: &Room) -> Result<wit::Room> {
    let (count, last_seq) = room.read(|history| Ok((history.count(), history.summary().next_seq() - 1)))?;
    Ok(wit::Room {
        name: room.name.to_string(),
        description: room.description(),
        created_at: room.created_at()?,
        message_count: count.into(),
        user_count: room.members()?.values().filter(|member| !member.left).count() as u32,
        last_seq,
        warning: None,
    })
}

pub fn get_status(cx: &Context, room_name: Option<String>) -> Result<Status> {
    let mut online = BTreeSet::new();
    let measure = |room: &Room| {
        let here = members::online(room)?;
        let status = status_of(room, here.len() as u32)?;
        online.extend(here);
        Ok(Some(status))
    };
    let rooms = cx.in_rooms(room_name.as_deref(), measure, |name, error| {
        let (online_users, total_messages, storage_size, damaged_lines, first_damaged_line) = Default::default();
        let (name, warning) = (name.to_string(), Some(error.message));
        Some(RoomStatus {
            name,
            online_users,
            total_messages,
            storage_size,
            damaged_lines,
            first_damaged_line,
            warning,
        })
    })?;
    Ok(Status {
        total_rooms: rooms.len() as u32,
        total_online_users: online.len() as u32,
        total_messages: rooms.iter().map(|room| room.total_messages).sum(),
        rooms,
    })
}

fn status_of(room: &Room, online_users: u32) -> Result<RoomStatus> {
    room.read(|history| {
        let summary = history.summary();
        Ok(RoomStatus {
            name: room.name.to_string(),
            online_users,
            total_messages: summary.count.into(),
            storage_size: history.log.stat.size,
            damaged_lines: (summary.damaged > 0).then_some(summary.damaged),
            first_damaged_line: (summary.damaged > 0).then_some(summary.first_damaged_line),
            warning: None,
        })
    })
}

pub fn clear_room_messages(cx: &Context, room_name: String, confirm: bool) -> Result<u64> {
    cx.in_room(&RoomName::parse(&room_name)?, |room| {
        if !confirm {
            let message =
                "Confirmation required for clearing room messages: set confirm to true. This cannot be undone.";
            return Err(Error::other("CONFIRMATION_REQUIRED", message));
        }
        let (cleared, generation) =
            room.write(|history| Ok(history.clear()?.then_some((history.count(), history.log.generation()))))?;
        attachments::discard_up_to(room, generation);
        cx.disk.discard(&room.path(crate::store::files::index::INDEX_FILE));
        Ok(cleared.into())
    })
}
