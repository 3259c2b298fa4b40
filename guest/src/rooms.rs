//! Listing, measuring and clearing rooms.

use crate::context::Context;
use crate::creation;
use crate::error::{Error, Result};
use crate::names::RoomName;
use crate::room::{FORMAT, Info, Room};
use crate::wit::rooms::{self as wit, RoomStatus, Status};
use crate::{time, validate};

const MAX_DESCRIPTION_CHARS: usize = 200;

pub fn create_room(cx: &Context, room_name: String, description: Option<String>) -> Result<()> {
    let name = RoomName::parse(&room_name)?;
    validate::length("description", description.as_deref().unwrap_or_default(), 0..=MAX_DESCRIPTION_CHARS)?;
    creation::create(cx, &name, &Info { format: FORMAT, description, created_at: Some(time::format(cx.disk.now_ms())) })
}

pub fn list_rooms(cx: &Context) -> Result<Vec<wit::Room>> {
    cx.in_rooms(None, |room| {
        Ok(Some(wit::Room {
            name: room.name.to_string(),
            description: room.description(),
            created_at: room.created_at()?,
            message_count: room.read(|history| Ok(history.count()))?.into(),
        }))
    })
}

pub fn get_status(cx: &Context, room_name: Option<String>) -> Result<Status> {
    let rooms = cx.in_rooms(room_name.as_deref(), |room| status_of(room).map(Some))?;
    Ok(Status {
        total_rooms: rooms.len() as u32,
        total_messages: rooms.iter().map(|room| room.total_messages).sum(),
        rooms,
    })
}

fn status_of(room: &Room) -> Result<RoomStatus> {
    room.read(|history| {
        let summary = history.summary();
        Ok(RoomStatus {
            name: room.name.to_string(),
            total_messages: summary.count.into(),
            storage_size: history.log.stat.size,
            damaged_lines: (summary.damaged > 0).then_some(summary.damaged),
            first_damaged_line: (summary.damaged > 0).then_some(summary.first_damaged_line),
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
        let cleared = room.write(|history| Ok(history.clear()?.then_some(history.count())))?;
        cx.disk.discard(&room.path(crate::index::INDEX_FILE));
        Ok(cleared.into())
    })
}
