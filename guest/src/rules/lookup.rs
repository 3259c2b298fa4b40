//! From an argument to a row, and from a row to a message.

use crate::model::error::{Error, Result};
use crate::model::record::Record;
use crate::store::{Damage, Room, Row, Select, Tag};
use crate::types::{Attachment, DamagedLine, Message};

/// The message that an argument refers to.
pub fn find(room: &dyn Room, field: &str, reference: &str) -> Result<Row> {
    let row = match parse_seq(reference) {
        Some(seq) => room.row(seq)?,
        None => by_id(room, reference)?,
    };
    row.ok_or_else(|| {
        let shown: String = reference.chars().take(60).collect();
        Error::other("MESSAGE_NOT_FOUND", format!("{field}: message {shown:?} not found in room '{}'.", room.name()))
    })
}

pub fn by_id(room: &dyn Room, id: &str) -> Result<Option<Row>> {
    room.first(Select::newest(Select::EVERY_SEQ).with([Tag::Id(id)]))
}

/// The `seq` that an argument refers to. Unlike [`find`], it accepts a number that no message has, since that can still
/// be the bound of a range.
pub fn bound(room: &dyn Room, field: &str, reference: &str) -> Result<u64> {
    match parse_seq(reference) {
        Some(seq) => Ok(seq),
        None => Ok(find(room, field, reference)?.seq),
    }
}

/// People see a `seq` as `#12`.
fn parse_seq(reference: &str) -> Option<u64> {
    reference.strip_prefix('#').unwrap_or(reference).parse().ok()
}

pub fn message(room: &dyn Room, row: &Row) -> Result<Message> {
    room.with_record(row, |record| to_message(room.name(), row, record))
}

pub fn to_message(room_name: &str, row: &Row, record: Record) -> Message {
    Message {
        mentions: record.shown_mentions(),
        verdict: record.known_verdict(),
        id: record.id.into(),
        seq: row.seq,
        agent_name: record.agent_name.into(),
        room_name: room_name.into(),
        message: record.message.into(),
        timestamp: record.timestamp.into(),
        person: record.person,
        metadata: record.metadata.map(|json| json.get()).filter(|json| json.starts_with('{')).map(Into::into),
        reply_to: row.reply_to,
        expects_reply: record.expects_reply,
        attachment: record.attachment.map(|stored| Attachment {
            name: stored.name,
            bytes: stored.bytes,
            lines: stored.lines,
        }),
    }
}

pub fn damage_warning(room: &dyn Room) -> Result<Option<String>> {
    let Some(Damage { count, source, first }) = room.damage()? else { return Ok(None) };
    let DamagedLine { line, reason } = first;
    Ok(Some(format!("Skipped {count} damaged line(s) of {source}. The first is line {line}: {reason}.")))
}
