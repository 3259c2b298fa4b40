//! Where a team stands, for a person.

mod agents;
mod people;
mod queue;
mod requests;
mod sections;
mod tasks;
mod waits;

use people::People;
use sections::{MAX_ITEMS, item};

use super::context::RoomOutcome;
pub use super::tasks::get_plan;
use super::{Context, lookup, pauses, pins};
use crate::model::error::Result;
use crate::model::names::RoomName;
use crate::store::Room;
use crate::wit::board::{Board, BoardItemKind, RoomState};

pub fn get_board(cx: &Context, room_name: Option<String>, by: Option<String>) -> Result<Board> {
    let only = room_name.as_deref();
    let mut board = sections::empty();
    for name in cx.one_or_all_rooms(only, None)? {
        let outcome = cx.read(&name, |room| board_of(cx, room, by.as_deref()));
        match RoomOutcome::classify(only, outcome)? {
            RoomOutcome::Read(own) => {
                board.needs_you.extend(own.needs_you.into_iter().take(MAX_ITEMS));
                board.stuck.extend(own.stuck.into_iter().take(MAX_ITEMS));
                board.working.extend(own.working.into_iter().take(MAX_ITEMS));
                board.ready.extend(own.ready.into_iter().take(MAX_ITEMS));
                board.done.extend(own.done);
                board.agents.extend(own.agents.into_iter().take(MAX_ITEMS));
                board.stopped.extend(own.stopped.into_iter().take(MAX_ITEMS));
            }
            RoomOutcome::Gone => {}
            RoomOutcome::Unreadable(why) => board.needs_you.push(item(BoardItemKind::Damage, &name, why)),
        }
    }
    Ok(board)
}

fn board_of(cx: &Context, room: &dyn Room, viewer: Option<&str>) -> Result<Board> {
    let people = People::of(cx, room, viewer)?;
    let mut board = sections::empty();
    if let Some(notice) = pauses::notice(room)? {
        board.needs_you.push(item(BoardItemKind::Pause, room.name(), notice));
    }
    if let Some(warning) = lookup::damage_warning(room)? {
        board.needs_you.push(item(BoardItemKind::Damage, room.name(), warning));
    }
    queue::add_to(&mut board, cx, room)?;
    agents::add_to(&mut board, cx, room)?;
    tasks::add_to(&mut board, cx, room, &people)?;
    requests::add_to(&mut board, room, &people)?;
    waits::add_to(&mut board, cx, room)?;
    Ok(board)
}

pub fn get_room_state(cx: &Context, room_name: String) -> Result<RoomState> {
    cx.read(&RoomName::parse(&room_name)?, |room| {
        let edition = format!("{:x}", room.head()?.epoch);
        Ok(RoomState { edition, paused: pauses::notice(room)?, pinned: pins::excerpts(room)? })
    })
}
