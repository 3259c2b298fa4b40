//! Making, listing, measuring and clearing rooms.

use std::collections::BTreeSet;

use super::context::RoomOutcome;
use super::list_window::ListWindow;
use super::{Context, erasing, presence};
use crate::model::error::{Error, Result};
use crate::model::names::{AgentName, RoomName};
use crate::model::{time, validate};
use crate::store::{Creation, Info, Room};
use crate::wit::rooms::{self as wit, RoomList, RoomStatus, Status};

const MAX_DESCRIPTION_CHARS: usize = 200;

pub fn create_room(cx: &Context, room_name: String, description: Option<String>) -> Result<()> {
    let name = RoomName::parse(&room_name)?;
    validate::optional_length("description", description.as_deref(), MAX_DESCRIPTION_CHARS)?;
    let info = Info { description, created_at: Some(time::format(cx.now_ms())) };
    let Creation::Taken(existing) = cx.store.create(&name, &info)? else { return Ok(()) };
    let why = if existing == room_name { "" } else { ", and names must differ by more than case" };
    Err(Error::other("ROOM_ALREADY_EXISTS", format!("Room '{existing}' already exists{why}.")))
}

pub fn list_rooms(
    cx: &Context,
    agent_name: Option<String>,
    limit: Option<u32>,
    offset: Option<u32>,
) -> Result<RoomList> {
    let agent = agent_name.as_deref().map(AgentName::parse).transpose()?;
    let mut window = ListWindow::new(limit, offset)?;
    let mut rooms = Vec::new();
    for name in cx.store.list(agent.as_deref())? {
        // A room outside the window is counted, but not described.
        let mut listing = None;
        let outcome = cx.read(&name, |room| {
            if let Some(agent) = &agent
                && !room.has_member(agent)?
            {
                return Ok(false);
            }
            if window.wants_next() {
                listing = Some(listing_of(room)?);
            }
            Ok(true)
        });
        match RoomOutcome::classify(None, outcome)? {
            RoomOutcome::Read(true) => {}
            RoomOutcome::Read(false) | RoomOutcome::Gone => continue,
            RoomOutcome::Unreadable(why) => listing = Some(unreadable_listing(&name, why)),
        }
        if window.takes_next() {
            rooms.extend(listing);
        }
        if window.has_more() {
            break;
        }
    }
    Ok(RoomList { rooms, has_more: window.has_more() })
}

pub(super) fn unreadable_listing(name: &RoomName, why: String) -> wit::Room {
    wit::Room {
        name: name.to_string(),
        description: None,
        created_at: String::new(),
        message_count: 0,
        user_count: 0,
        last_seq: 0,
        warning: Some(why),
    }
}

pub(super) fn listing_of(room: &dyn Room) -> Result<wit::Room> {
    let user_count = room.members()?.values().filter(|member| !member.left).count() as u32;
    let Info { description, created_at } = room.info()?;
    let head = room.head()?;
    Ok(wit::Room {
        name: room.name().to_string(),
        description,
        created_at: created_at.unwrap_or_default(),
        message_count: head.count.into(),
        user_count,
        last_seq: head.last_seq,
        warning: None,
    })
}

pub fn get_status(cx: &Context, room_name: Option<String>) -> Result<Status> {
    let mut rooms = Vec::new();
    let mut online = BTreeSet::new();
    for name in cx.one_or_all_rooms(room_name.as_deref(), None)? {
        let outcome = cx.read(&name, |room| status_of(cx, room, &mut online));
        match RoomOutcome::classify(room_name.as_deref(), outcome)? {
            RoomOutcome::Read(status) => rooms.push(status),
            RoomOutcome::Gone => {}
            RoomOutcome::Unreadable(why) => rooms.push(RoomStatus {
                name: name.to_string(),
                online_users: 0,
                total_messages: 0,
                storage_size: 0,
                damaged_lines: 0,
                first_damaged_line: None,
                last_clear: None,
                warning: Some(why),
            }),
        }
    }
    Ok(Status {
        total_rooms: rooms.len() as u32,
        total_online_users: online.len() as u32,
        total_messages: rooms.iter().map(|room| room.total_messages).sum(),
        rooms,
    })
}

fn status_of(cx: &Context, room: &dyn Room, online: &mut BTreeSet<String>) -> Result<RoomStatus> {
    let here = presence::with_online_members(cx, room, |cached| Ok(cached.online.clone()))?;
    let head = room.head()?;
    let damage = room.damage()?;
    let online_users = here.len() as u32;
    online.extend(here);
    Ok(RoomStatus {
        name: room.name().to_string(),
        online_users,
        total_messages: head.count.into(),
        storage_size: head.bytes,
        damaged_lines: damage.as_ref().map_or(0, |damage| damage.count),
        first_damaged_line: damage.map(|damage| damage.first.line),
        last_clear: erasing::last_clear(room)?,
        warning: None,
    })
}

pub fn clear_room_messages(
    cx: &Context,
    room_name: String,
    confirm: bool,
    by: Option<String>,
    person: bool,
) -> Result<u64> {
    let by = by.map(|name| AgentName::parse_as("by", &name)).transpose()?;
    erasing::clear(cx, &RoomName::parse(&room_name)?, confirm, by.as_deref(), person)
}
