//! Messages that every newcomer is shown.

use crate::model::error::{Error, Result};
use crate::model::facts::{PINS, fact};
use crate::model::names::{AgentName, RoomName};
use crate::model::record::Record;
use crate::rules::threads;
use crate::rules::{Context, facts, lookup};
use crate::store::{Room, Row, Write};
use crate::types::Excerpt;

const MAX_PINS: usize = 10;
const SHOWN_CHARS: usize = 1000;

pub fn rows(room: &dyn Room) -> Result<Vec<Row>> {
    facts::single::<Vec<u64>>(room, PINS)?.into_iter().filter_map(|seq| room.row(seq).transpose()).collect()
}

pub fn excerpts(room: &dyn Room) -> Result<Vec<Excerpt>> {
    rows(room)?.iter().map(|row| threads::excerpt(room, row, SHOWN_CHARS)).collect()
}

pub fn list_pins(cx: &Context, room_name: String) -> Result<Vec<Excerpt>> {
    cx.read(&RoomName::parse(&room_name)?, excerpts)
}

pub fn pin_message(cx: &Context, room_name: String, by: String, message: String) -> Result<()> {
    set(cx, &room_name, &by, &message, true)
}

pub fn unpin_message(cx: &Context, room_name: String, by: String, message: String) -> Result<()> {
    set(cx, &room_name, &by, &message, false)
}

fn set(cx: &Context, room_name: &str, by: &str, message: &str, is_pinned: bool) -> Result<()> {
    let by = AgentName::parse(by)?;
    cx.write(&RoomName::parse(room_name)?, |room| {
        let seq = lookup::find(room, "message", message)?.seq;
        let mut pins = Vec::from_iter(rows(room)?.iter().map(|row| row.seq));
        if pins.contains(&seq) == is_pinned {
            return Ok(());
        } else if is_pinned && pins.len() >= MAX_PINS {
            return Err(Error::validation(format!("a room has at most {MAX_PINS} pins; unpin one first")));
        }
        pins.retain(|other| *other != seq);
        if is_pinned {
            pins.push(seq);
        }
        let did = format!("{} #{seq}", if is_pinned { "pinned" } else { "unpinned" });
        let line = facts::announcement(cx, &by, did, Vec::new(), [fact(PINS, &pins)].into());
        room.commit(Write::Append(&mut [Record { person: true, ..line }]))
    })
}
