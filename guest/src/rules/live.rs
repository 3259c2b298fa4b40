//! The list of rooms for a screen, which must notice when one is rewritten or restored.

use super::context::RoomOutcome;
use super::rooms::{listing_of, unreadable_listing};
pub use super::search::find_line;
use super::{Context, current_job, live_runs};
use crate::model::error::Result;
use crate::store::{Room, Select};
use crate::wit::live::{Landmark, LiveRoom};

pub fn list_live_rooms(cx: &Context) -> Result<Vec<LiveRoom>> {
    let mut rooms = Vec::new();
    for name in cx.store.list(None)? {
        match RoomOutcome::classify(None, cx.read(&name, |room| describe(cx, room)))? {
            RoomOutcome::Read(room) => rooms.push(room),
            RoomOutcome::Gone => {}
            RoomOutcome::Unreadable(why) => {
                let room = unreadable_listing(&name, why);
                rooms.push(LiveRoom { room, edition: String::new(), newest: None, has_team: false });
            }
        }
    }
    Ok(rooms)
}

/// A room without messages has no lasting epoch, but it may still have tasks whose words can be erased.
pub(super) fn edition_of(room: &dyn Room) -> Result<String> {
    let head = room.head()?;
    Ok(if head.count == 0 { format!("empty-{}", head.rewrites) } else { format!("{:x}", head.epoch) })
}

fn describe(cx: &Context, room: &dyn Room) -> Result<LiveRoom> {
    let listing = listing_of(room)?;
    let newest = room.first(Select::newest(0..listing.last_seq + 1))?.map(|row| {
        room.with_record(&row, |record| Landmark {
            seq: row.seq,
            id: record.id.into(),
            timestamp: record.timestamp.into(),
        })
    });
    Ok(LiveRoom {
        room: listing,
        edition: edition_of(room)?,
        newest: newest.transpose()?,
        has_team: has_team(cx, room)?,
    })
}

fn has_team(cx: &Context, room: &dyn Room) -> Result<bool> {
    for name in room.members()?.keys() {
        if live_runs::of(cx, room, name)?.is_some() {
            return Ok(true);
        }
    }
    Ok(current_job::read(room)?.is_some())
}
