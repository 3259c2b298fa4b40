//! Sending messages and reading history.

use serde_json::value::RawValue;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::history::History;
use crate::inbox::Inbox;
use crate::index::entry::{Entry, key_hash};
use crate::names::{AgentName, RoomName};
pub use crate::paging::get_messages;
use crate::record::Record;
use crate::roster::Members;
use crate::teamwork::attachments;
use crate::wit::messages::{BatchItem, BatchReceipt, Draft, Receipt};
use crate::{members, mentions, metadata, time, validate};

const MAX_BATCH: usize = 1000;
const MAX_KEY_CHARS: usize = 200;
/// In this many of the newest messages.
const KEYS_REMEMBERED: usize = 10_000;

pub fn send_message(cx: &Context, draft: Draft) -> Result<Receipt> {
    let (agent, room) = (AgentName::parse(&draft.agent_name)?, RoomName::parse(&draft.room_name)?);
    check_text(cx, &draft.message)?;
    let metadata = draft.metadata.map(|json| metadata::parse("metadata", &json)).transpose()?;
    draft.idempotency_key.iter().try_for_each(|key| validate::length("idempotencyKey", key, 1..=MAX_KEY_CHARS))?;
    let now = time::format(cx.disk.now_ms());
    let mut record = Record {
        expects_reply: draft.expects_reply == Some(true),
        idempotency_key: draft.idempotency_key,
        attachment: attachments::parse(draft.attachment, draft.attachment_name)?,
        ..compose(cx, &agent, &now, &draft.message, metadata.as_deref())
    };
    cx.in_room(&room, |room| {
        members::act_in(room, &agent)?;
        let members = room.members()?;
        room.write(|history| try_send(history, &members, &mut record, draft.reply_to.as_deref()))
    })
}

/// The receipt is worked out first, so that nothing can fail once the message is stored.
fn try_send(history: &mut History, members: &Members, record: &mut Record, reply_to: Option<&str>) -> Result<Option<Receipt>> {
    if let Some(first) = find_repeated(history, record)? {
        record.attachment.iter().for_each(|unneeded| attachments::discard(history.room, unneeded));
        let receipt = history.with_record(&first, |stored| receipt(history, members, &stored, first.seq))??;
        return Ok(Some(Receipt { replayed: Some(true), ..receipt }));
    }
    if let Some(parent) = reply_to.map(|reference| history.find("replyTo", reference)).transpose()? {
        record.reply_to = Some(parent.seq);
        record.reply_to_agent = Some(history.with_record(&parent, |parent| parent.agent_name.into())?);
    }
    let receipt = receipt(history, members, record, history.summary().next_seq())?;
    Ok(history.append(std::slice::from_mut(record))?.then_some(receipt))
}

fn find_repeated(history: &History, record: &Record) -> Result<Option<Entry>> {
    let Some(hash) = record.idempotency_key.as_deref().map(key_hash) else { return Ok(None) };
    let is_same =
        |other: Record| (&other.agent_name, &other.idempotency_key) == (&record.agent_name, &record.idempotency_key);
    for place in (0..history.count()).rev().take(KEYS_REMEMBERED) {
        let entry = history.entry(place)?;
        if entry.key == hash && history.with_record(&entry, is_same)? {
            return Ok(Some(entry));
        }
    }
    Ok(None)
}

fn receipt(history: &History, members: &Members, record: &Record, seq: u64) -> Result<Receipt> {
    let reaches_someone =
        |mention: &str| members.iter().any(|(name, member)| !member.left && mentions::reaches(mention, name));
    let mentions: Vec<_> = record.mentions.iter().map(|mention| mention.to_string()).collect();
    let not_in_room: Vec<_> = mentions.iter().filter(|mention| !reaches_someone(mention)).cloned().collect();
    Ok(Receipt {
        message_id: record.id.to_string(),
        seq,
        room_name: history.room.name.to_string(),
        timestamp: record.timestamp.to_string(),
        mentions,
        not_in_room: Some(not_in_room).filter(|names| !names.is_empty()),
        unread: Some(Inbox::open(history, members, &record.agent_name)?.count_addressed()?).filter(|count| *count > 0),
        replayed: None,
    })
}

pub fn send_messages(
    cx: &Context,
    agent_name: String,
    room_name: String,
    items: Vec<BatchItem>,
) -> Result<BatchReceipt> {
    let (agent, room) = (AgentName::parse(&agent_name)?, RoomName::parse(&room_name)?);
    let count = validate::within("the number of messages", items.len(), 1..=MAX_BATCH)?;
    let check = |(at, item): (usize, &BatchItem)| {
        let metadata = || item.metadata.as_ref().map(|json| metadata::parse("metadata", json)).transpose();
        let checked = check_text(cx, &item.message).and_then(|()| metadata());
        checked.map_err(|error| Error::validation(format!("messages[{at}].{}", error.message)))
    };
    let metadata = items.iter().enumerate().map(check).collect::<Result<Vec<_>>>()?;
    let now = time::format(cx.disk.now_ms());
    let mut records: Vec<_> = items
        .iter()
        .zip(&metadata)
        .map(|(item, metadata)| compose(cx, &agent, &now, &item.message, metadata.as_deref()))
        .collect();
    cx.in_room(&room, |room| {
        members::act_in(room, &agent)?;
        room.write(|history| Ok(history.append(&mut records)?.then_some(())))
    })?;
    let first_seq = records[0].seq.unwrap_or_default();
    Ok(BatchReceipt { count: count as u32, first_seq, last_seq: first_seq + count as u64 - 1 })
}

fn check_text(cx: &Context, text: &str) -> Result<()> {
    validate::length("message", text, 1..=cx.settings.max_message_chars).map_err(|mut error| {
        if !text.is_empty() {
            error.message +=
                ". Send long text as an attachment, or raise --max-message-chars (AGENT_COMM_MAX_MESSAGE_CHARS).";
        }
        error
    })
}

fn compose<'a>(
    cx: &Context,
    agent: &'a AgentName,
    now: &'a str,
    text: &'a str,
    metadata: Option<&'a RawValue>,
) -> Record<'a> {
    Record {
        id: cx.new_id().into(),
        agent_name: (**agent).into(),
        message: text.into(),
        timestamp: now.into(),
        metadata,
        mentions: mentions::extract(text).into_iter().map(Into::into).collect(),
        ..Record::default()
    }
}

pub fn get_message_count(cx: &Context, room_name: String) -> Result<u64> {
    cx.in_room(&RoomName::parse(&room_name)?, |room| room.read(|history| Ok(history.count().into())))
}

pub fn extract_mentions(text: String) -> Vec<String> {
    mentions::extract(&text).into_iter().map(Into::into).collect()
}
