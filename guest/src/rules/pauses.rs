//! Stopping a room's agents, at a word or after too much talk.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::model::error::{Error, Result};
use crate::model::facts::{PAUSE, TASK, fact};
use crate::model::mentions::EVERYONE;
use crate::model::names::{AgentName, RoomName};
use crate::model::record::Record;
use crate::model::validate;
use crate::rules::{Context, facts};
use crate::store::{Room, Select, Tag, Write};

const MAX_NOTE_CHARS: usize = 200;
const MAX_AFTER: u32 = 10_000;
/// The sender of a line that nobody asked for just then.
pub const ROOM_ITSELF: &str = "agent-rooms";

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
struct Pause {
    /// Present while the room is paused.
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    /// The note is that of an earlier line. A copy of it would outlast that line's redaction.
    #[serde(rename = "sameNote", skip_serializing_if = "std::ops::Not::not")]
    same_note: bool,
    /// 0 for never.
    after: u32,
}

impl Pause {
    fn of(room: &dyn Room) -> Result<Self> {
        let mut pause: Self = facts::single(room, PAUSE)?;
        let lines = pause.same_note.then(|| room.select(Select::newest(Select::EVERY_SEQ).with([Tag::Sets(PAUSE)])));
        for row in lines.transpose()?.into_iter().flatten() {
            let earlier: Self = facts::value(room.with_record(&row?, |line| line.sets)?, PAUSE);
            if !earlier.same_note {
                pause.note = earlier.note;
                break;
            }
        }
        Ok(Self { same_note: false, ..pause })
    }

    fn notice(&self, room: &dyn Room) -> Option<String> {
        let note = self.note.as_ref().map(|note| format!(": {note:?}")).unwrap_or_default();
        self.by.as_ref().map(|by| format!("Room '{}' is paused by {by}{note}.", room.name()))
    }

    fn line<'a>(&self, cx: &Context, by: &str, did: &str, wakes: bool) -> Record<'a> {
        let note = self.note.as_ref().filter(|_| wakes).map(|note| format!(": {note}")).unwrap_or_default();
        let stored =
            if wakes { self.clone() } else { Self { note: None, same_note: self.note.is_some(), ..self.clone() } };
        let everyone = Vec::from_iter(wakes.then(|| EVERYONE.into()));
        facts::announcement(cx, by, format!("{did}{note}"), everyone, [fact(PAUSE, &stored)].into())
    }
}

fn paused(notice: String) -> Error {
    Error::other(
        "ROOM_PAUSED",
        format!("{notice} You can reply to a person. wait_for_messages returns when it is resumed."),
    )
}

/// The fact without the note that a redacted message gave it.
pub fn without_note(json: &str) -> Option<Box<RawValue>> {
    Some(fact(PAUSE, &Pause { note: None, ..serde_json::from_str(json).ok()? }).1)
}

/// Present while the room is paused.
pub fn notice(room: &dyn Room) -> Result<Option<String>> {
    Ok(Pause::of(room)?.notice(room))
}

pub fn refuse(room: &dyn Room) -> Result<()> {
    notice(room)?.map_or(Ok(()), |notice| Err(paused(notice)))
}

/// Refuses messages that a pause forbids. Gives the pause that they bring about, if any.
pub fn admit<'a>(cx: &Context, room: &dyn Room, records: &[Record]) -> Result<Option<Record<'a>>> {
    let pause = Pause::of(room)?;
    if records.iter().all(|record| record.person) {
        return Ok(None);
    } else if let Some(notice) = pause.notice(room) {
        for record in records {
            let parent = record.reply_to.map(|seq| room.row(seq)).transpose()?.flatten();
            if !parent.map_or(Ok(false), |parent| room.has(&parent, Tag::Person))? {
                return Err(paused(notice));
            }
        }
        return Ok(None);
    }
    let after = pause.after as usize;
    Ok((after > 0 && talk_in_a_row(room, after)? + records.len() >= after).then(|| {
        let note = Some(format!("agents sent {after} messages in a row with no word from a person and no progress"));
        Pause { by: Some(ROOM_ITSELF.into()), note, ..pause }.line(cx, ROOM_ITSELF, "paused the room", true)
    }))
}

fn talk_in_a_row(room: &dyn Room, most: usize) -> Result<usize> {
    let mut count = 0;
    for row in room.select(Select::newest(Select::EVERY_SEQ))? {
        let row = row?;
        let is_about_a_task = room.has(&row, Tag::Sets(TASK))?;
        let is_progress =
            is_about_a_task && room.with_record(&row, |line| line.sets.keys().any(|key| !key.contains("/note/")))?;
        if count == most || is_progress || room.has(&row, Tag::Person)? {
            break;
        }
        count += usize::from(!is_about_a_task);
    }
    Ok(count)
}

fn change(cx: &Context, room_name: &str, by: &str, did: &str, change: impl Fn(&Pause) -> Pause) -> Result<()> {
    let by = AgentName::parse(by)?;
    cx.write(&RoomName::parse(room_name)?, |room| {
        let before = Pause::of(room)?;
        match change(&before) {
            same if same == before => Ok(()),
            pause => room.commit(Write::Append(&mut [Record {
                person: true,
                ..pause.line(cx, &by, did, pause.after == before.after)
            }])),
        }
    })
}

pub fn pause_room(cx: &Context, room_name: String, by: String, note: Option<String>, after: Option<u32>) -> Result<()> {
    validate::optional_length("note", note.as_deref(), MAX_NOTE_CHARS)?;
    let Some(after) = after else {
        return change(cx, &room_name, &by, "paused the room", |was| Pause {
            by: Some(by.clone()),
            note: note.clone(),
            ..*was
        });
    };
    let did = match validate::within("after", after, 0..=MAX_AFTER)? {
        0 => "lets agents talk without limit".into(),
        _ => format!("pauses the room whenever agents send {after} messages in a row"),
    };
    change(cx, &room_name, &by, &did, |was| Pause { after, ..was.clone() })
}

pub fn resume_room(cx: &Context, room_name: String, by: String) -> Result<()> {
    change(cx, &room_name, &by, "resumed the room", |was| Pause { after: was.after, ..Pause::default() })
}
