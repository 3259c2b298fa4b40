//! Where a team stands, for a person. This alone decides what needs one: the page's marks, the `board` command and a
//! team's `notify` all read its lists.

mod agents;
mod people;
mod queue;
mod requests;
mod sections;
mod tasks;
mod waits;

use people::People;
use sections::item;
pub(super) use sections::{MAX_ITEMS, key_of};

use super::context::RoomOutcome;
pub use super::tasks::get_plan;
use super::{Context, facts, live, lookup, pauses, pins};
use crate::model::error::Result;
use crate::model::facts::PAUSE;
use crate::model::names::RoomName;
use crate::store::Room;
use crate::wit::board::{Board, BoardItem, BoardItemKind, RoomState};

pub fn get_board(cx: &Context, room_name: Option<String>, by: Option<String>) -> Result<Board> {
    let only = room_name.as_deref();
    let mut board = sections::empty();
    for name in cx.one_or_all_rooms(only, None)? {
        let outcome = cx.read(&name, |room| of_room(cx, room, by.as_deref()));
        match RoomOutcome::classify(only, outcome)? {
            RoomOutcome::Read(own) => sections::append(&mut board, sections::cut(own)),
            RoomOutcome::Gone => {}
            RoomOutcome::Unreadable(why) => sections::append(&mut board, of_unreadable_room(&name, why)),
        }
    }
    Ok(board)
}

/// Its lists are whole, and the caller cuts them.
pub(super) fn of_room(cx: &Context, room: &dyn Room, viewer: Option<&str>) -> Result<Board> {
    let people = People::of(cx, room, viewer)?;
    let mut board = sections::empty();
    board.needs_you.extend(pause(room)?);
    if let Some(warning) = lookup::damage_warning(room)? {
        board.needs_you.push(item(BoardItemKind::Damage, room.name(), warning));
    }
    queue::add_to(&mut board, cx, room)?;
    agents::add_to(&mut board, cx, room)?;
    // A list that is too long loses its end, and an agent may be waiting for the answer to a request.
    requests::add_to(&mut board, room, &people)?;
    tasks::add_to(&mut board, cx, room, &people)?;
    waits::add_to(&mut board, cx, room)?;
    Ok(board)
}

pub(super) fn of_unreadable_room(name: &str, why: String) -> Board {
    Board { needs_you: vec![item(BoardItemKind::Damage, name, why)], ..sections::empty() }
}

/// The line that made the pause tells it from an earlier one with the same words.
fn pause(room: &dyn Room) -> Result<Option<BoardItem>> {
    let Some(notice) = pauses::notice(room)? else { return Ok(None) };
    let mut pause = item(BoardItemKind::Pause, room.name(), notice);
    if let Some(row) = facts::last_line(room, PAUSE)? {
        pause.seq = Some(row.seq);
        pause.changed_at = Some(room.with_record(&row, |line| line.timestamp.into_owned())?);
    }
    Ok(Some(pause))
}

pub fn get_room_state(cx: &Context, room_name: String) -> Result<RoomState> {
    cx.read(&RoomName::parse(&room_name)?, |room| {
        let edition = live::edition_of(room)?;
        Ok(RoomState { edition, paused: pauses::notice(room)?, pinned: pins::excerpts(room)? })
    })
}
