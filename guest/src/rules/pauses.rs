//! Pausing a room, when a person asks for it or when agents have sent too many messages without progress.

use serde::{Deserialize, Serialize};

use crate::model::error::{Error, Result};
use crate::model::facts::{PAUSE, PINS, TASK, fact};
use crate::model::mentions::EVERYONE;
use crate::model::names::{AgentName, RoomName};
use crate::model::record::Record;
use crate::model::spans::{Kind, Span};
use crate::model::{addressing, time, validate};
use crate::rules::{Context, facts};
use crate::store::{Room, Row, Select, Tag, Write};

const MAX_NOTE_CHARS: usize = 200;
const MAX_AFTER: u32 = 10_000;
/// In a pause, an agent may send this many replies until a person writes again. Anyone can read them in the history,
/// so without a limit they would be a way to go on talking.
const MAX_REPLIES_IN_PAUSE: usize = 5;
/// The sender of the lines that the room writes by itself, such as an automatic pause.
pub const ROOM_ITSELF: &str = "agent-rooms";

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
struct Pause {
    /// Who paused the room. It is `None` while the room is not paused.
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    /// The note is to be found in an earlier line. It is not copied, since a copy would survive that line's redaction.
    #[serde(rename = "sameNote", skip_serializing_if = "std::ops::Not::not")]
    same_note: bool,
    /// The room pauses itself after this many messages in a row from agents. 0 means never.
    after: u32,
}

impl Pause {
    fn of(room: &dyn Room) -> Result<Self> {
        let mut pause: Self = facts::single(room, PAUSE)?;
        if !pause.same_note {
            return Ok(pause);
        }
        for row in room.select(Select::newest(Select::EVERY_SEQ).with([Tag::Sets(PAUSE)]))? {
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

    /// The line that stores this state. If it `wakes` the members, it addresses everyone and carries the note.
    fn line<'a>(&self, cx: &Context, by: &str, did: &str, wakes: bool) -> Record<'a> {
        if !wakes {
            let stored = Self { note: None, same_note: self.note.is_some(), ..self.clone() };
            return facts::announcement(cx, by, did.into(), Vec::new(), [fact(PAUSE, &stored)].into());
        }
        let text = match &self.note {
            Some(note) => format!("{did}: {note}"),
            None => did.into(),
        };
        facts::announcement(cx, by, text, vec![EVERYONE.into()], [fact(PAUSE, self)].into())
    }
}

fn paused(notice: String) -> Error {
    Error::other("ROOM_PAUSED", format!("{notice} You can reply to a person's message."))
}

/// A sentence that says who paused the room and why, or `None` if it is not paused.
pub fn notice(room: &dyn Room) -> Result<Option<String>> {
    Ok(Pause::of(room)?.notice(room))
}

/// Whether the room is paused, or is set to pause itself.
pub fn is_set(room: &dyn Room) -> Result<bool> {
    let pause = Pause::of(room)?;
    Ok(pause.by.is_some() || pause.after > 0)
}

pub fn refuse_if_paused(room: &dyn Room) -> Result<()> {
    match notice(room)? {
        Some(notice) => Err(paused(notice)),
        None => Ok(()),
    }
}

/// What the pause asks of a write that stores messages.
#[derive(Default)]
pub struct Admission<'a> {
    /// The line of an automatic pause, to store after the messages.
    pub pause_line: Option<Record<'a>>,
    /// Whether the messages were counted against a limit, so that no other message may get in first.
    pub was_counted: bool,
}

/// The last pauses that reach beyond `from_ms`, oldest first. One that still lasts ends at `to_ms`.
pub(super) fn spans_since(room: &dyn Room, from_ms: u64, to_ms: u64) -> Result<Vec<Span>> {
    const MAX_LINES: usize = 100;
    let mut spans = Vec::new();
    let mut end_ms = to_ms;
    for row in room.select(Select::newest(Select::EVERY_SEQ).with([Tag::Sets(PAUSE)]))?.take(MAX_LINES) {
        let (at_ms, sets) = room.with_record(&row?, |line| (time::parse(&line.timestamp), line.sets))?;
        let at_ms = at_ms.unwrap_or(0) as u64;
        if facts::value::<Pause>(sets, PAUSE).by.is_some() && at_ms < end_ms {
            spans.push(Span::new(Kind::Paused, at_ms, end_ms, None));
        }
        end_ms = end_ms.min(at_ms);
        if at_ms <= from_ms {
            break;
        }
    }
    spans.reverse();
    Ok(spans)
}

/// Checks the messages of one sender against the pause, and against the limit for an automatic one. In a
/// paused room, an agent may only answer a person, and the answer is delivered to that person alone.
pub fn admit<'a>(cx: &Context, room: &dyn Room, records: &mut [Record]) -> Result<Admission<'a>> {
    let pause = Pause::of(room)?;
    if records.iter().all(|record| record.person) {
        return Ok(Admission::default());
    }
    let notice = pause.notice(room);
    for record in records.iter_mut() {
        record.quiet = notice.is_some();
    }
    if let Some(notice) = notice {
        check_answers(room, records, &notice)?;
        return Ok(Admission { pause_line: None, was_counted: true });
    }
    let after = pause.after as usize;
    if after == 0 {
        return Ok(Admission::default());
    }
    // A room that is over its limit, as after an import, takes one more message and pauses.
    let allowed = (after - messages_without_progress(room, after)?).max(1);
    if records.len() > allowed {
        return Err(Error::validation(format!(
            "room '{}' pauses when agents have sent {after} messages in a row, so it takes {allowed} more, and not {}. \
             Nothing was sent.",
            room.name(),
            records.len()
        )));
    } else if records.len() < allowed {
        return Ok(Admission { pause_line: None, was_counted: true });
    }
    let note = format!("agents sent {after} messages in a row with no word from a person and no progress");
    let automatic = Pause { by: Some(ROOM_ITSELF.into()), note: Some(note), ..pause };
    Ok(Admission { pause_line: Some(automatic.line(cx, ROOM_ITSELF, "paused the room", true)), was_counted: true })
}

/// Refuses all but a few answers to a person, which address nobody else.
fn check_answers(room: &dyn Room, records: &[Record], notice: &str) -> Result<()> {
    let mut replies = replies_since_a_person_wrote(room, &records[0].agent_name)?;
    for record in records {
        let Some(parent) = persons_message(room, record.reply_to)? else { return Err(paused(notice.into())) };
        if let Some(name) = addressing::third_party(record, room.members()?) {
            return Err(paused(format!("{notice} A reply cannot mention @{name} now: leave out the @.")));
        }
        replies += 1;
        // However many questions a person has asked, each can be answered.
        if replies > MAX_REPLIES_IN_PAUSE && !(records.len() == 1 && is_unanswered_request(room, &parent, record)?) {
            let limit = format!("You can send {MAX_REPLIES_IN_PAUSE} replies until a person writes again.");
            return Err(paused(format!("{notice} {limit}")));
        }
    }
    Ok(())
}

/// The message with this `seq`, if a person wrote it. The line that records a pause or a pin is no such message.
fn persons_message(room: &dyn Room, seq: Option<u64>) -> Result<Option<Row>> {
    let Some(seq) = seq else { return Ok(None) };
    room.first(Select::oldest(seq..seq + 1).with([Tag::Person]).without([Tag::Sets(PAUSE), Tag::Sets(PINS)]))
}

/// Counts from the pause, if no person has written since.
fn replies_since_a_person_wrote(room: &dyn Room, agent: &str) -> Result<usize> {
    let mut start = facts::last_line(room, PAUSE)?.map_or(0, |line| line.seq);
    if let Some(written) = room.first(Select::newest(start..u64::MAX).with([Tag::Person]))? {
        start = written.seq;
    }
    let replies = room.select(Select::newest(start..u64::MAX).with([Tag::Threaded, Tag::From(agent)]))?;
    replies.take(MAX_REPLIES_IN_PAUSE).try_fold(0, |count, row| row.map(|_| count + 1))
}

fn is_unanswered_request(room: &dyn Room, parent: &Row, reply: &Record) -> Result<bool> {
    let earlier = Select::newest(parent.seq..u64::MAX).with([Tag::ReplyTo(parent.seq), Tag::From(&reply.agent_name)]);
    Ok(parent.expects_reply && room.first(earlier)?.is_none())
}

/// How many messages agents have sent since a person last wrote or a task last changed, up to `most`. A note on a task
/// counts neither as a message nor as a change.
fn messages_without_progress(room: &dyn Room, most: usize) -> Result<usize> {
    let mut count = 0;
    for row in room.select(Select::newest(Select::EVERY_SEQ))? {
        let row = row?;
        let is_about_a_task = room.has(&row, Tag::Sets(TASK))?;
        let is_a_change = |key: &String| !matches!(key.split('/').nth(2), Some("note" | "usage"));
        let is_progress = is_about_a_task && room.with_record(&row, |line| line.sets.keys().any(is_a_change))?;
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
        let pause = change(&before);
        if pause == before {
            return Ok(());
        }
        // A new limit for automatic pauses is no reason to wake anyone.
        let wakes = pause.after == before.after;
        let line = pause.line(cx, &by, did, wakes);
        room.commit(Write::Append(&mut [Record { person: true, ..line }]))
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
