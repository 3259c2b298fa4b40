//! Sending messages and reading history.

use std::borrow::Cow;

use serde_json::value::RawValue;

use crate::model::addressing;
use crate::model::error::{Error, Result};
use crate::model::mentions;
use crate::model::metadata;
use crate::model::names::{AgentName, RoomName};
use crate::model::record::Record;
use crate::model::time;
use crate::model::validate;
use crate::rules::context::Context;
use crate::rules::inbox::Inbox;
use crate::rules::members;
pub use crate::rules::paging::get_messages;
use crate::rules::presence::Presence;
use crate::rules::teamwork::attachments;
use crate::store::files::history::History;
use crate::store::files::index::entry::{Entry, key_hash};
use crate::store::files::roster::Members;
use crate::wit::messages::{BatchItem, BatchItemV2, BatchReceipt, Draft, Receipt, ReceiptV2};

const MAX_BATCH: usize = 1000;
const MAX_KEY_CHARS: usize = 200;
/// In this many of the newest messages.
const KEYS_REMEMBERED: usize = 10_000;
const MAX_OFFLINE_LISTED: usize = 50;

pub fn send_message(cx: &Context, draft: Draft) -> Result<Receipt> {
    let ReceiptV2 { message_id, seq, room_name, timestamp, mentions, not_in_room, unread, replayed, .. } =
        send_message_v2(cx, draft)?;
    Ok(Receipt { message_id, seq, room_name, timestamp, mentions, not_in_room, unread, replayed })
}

pub fn send_message_v2(cx: &Context, draft: Draft) -> Result<ReceiptV2> {
    let (agent, room) = (AgentName::parse(&draft.agent_name)?, RoomName::parse(&draft.room_name)?);
    check_text(cx, &draft.message)?;
    let metadata = draft.metadata.map(|json| metadata::parse("metadata", &json)).transpose()?;
    draft.idempotency_key.iter().try_for_each(|key| validate::length("idempotencyKey", key, 1..=MAX_KEY_CHARS))?;
    let mut record = Record {
        idempotency_key: draft.idempotency_key,
        attachment: attachments::parse(draft.attachment, draft.attachment_name)?,
        ..compose(cx, &agent, &draft.message, metadata.as_deref(), draft.expects_reply)
    };
    cx.in_room(&room, |room| {
        members::act_in(room, &agent)?;
        let members = room.members()?;
        address(&mut record, &members, &time::format(cx.disk.now_ms()));
        room.write(|history| try_send(history, &members, &mut record, draft.reply_to.as_deref()))
    })
}

/// The receipt is worked out first, so that nothing can fail once the message is stored.
fn try_send(
    history: &mut History,
    members: &Members,
    record: &mut Record,
    reply_to: Option<&str>,
) -> Result<Option<ReceiptV2>> {
    if let Some(first) = find_repeated(history, record)? {
        record.attachment.iter().for_each(|unneeded| attachments::discard(history.room, unneeded));
        let parent = reply_to.map(|reference| history.bound("replyTo", reference)).transpose()?;
        let receipt = history.with_record(&first, |stored| {
            check_same(history, record, parent, &stored, &first)?;
            receipt(history, members, &stored, first.seq)
        })??;
        return Ok(Some(ReceiptV2 { replayed: Some(true), ..receipt }));
    }
    link_reply(history, record, "replyTo", reply_to)?;
    let receipt = receipt(history, members, record, history.summary().next_seq())?;
    Ok(history.append(std::slice::from_mut(record))?.then_some(receipt))
}

fn link_reply(history: &History, record: &mut Record, field: &str, reply_to: Option<&str>) -> Result<()> {
    if let Some(parent) = reply_to.map(|reference| history.find(field, reference)).transpose()? {
        record.reply_to = Some(parent.seq);
        record.reply_to_agent = Some(history.with_record(&parent, |parent| parent.agent_name.into())?);
    }
    Ok(())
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

/// Answering another message with the first one's receipt would lose it.
fn check_same(history: &History, again: &Record, parent: Option<u64>, stored: &Record, first: &Entry) -> Result<()> {
    let attached = again.attachment.as_ref().and_then(|attachment| attachment.text.as_ref());
    let kept = stored.attachment.as_ref().filter(|_| attached.is_some());
    let kept = kept.map(|attachment| attachments::load(history.room, attachment)).transpose()?.flatten();
    if again.message == stored.message
        && attached == kept.as_ref()
        && parent.is_none_or(|seq| first.parent() == Some(seq))
    {
        return Ok(());
    }
    Err(Error::validation(format!(
        "idempotencyKey was already used for a different message, #{}. Nothing was sent: use a new key.",
        first.seq
    )))
}

fn receipt(history: &History, members: &Members, record: &Record, seq: u64) -> Result<ReceiptV2> {
    let cx = history.room.cx;
    let offline = addressing::addressees(record, members)
        .filter(|name| !Presence::read(cx, name).is_online(cx.disk.now_ms()))
        .take(MAX_OFFLINE_LISTED);
    let if_any = |names: Vec<String>| Some(names).filter(|names| !names.is_empty());
    Ok(ReceiptV2 {
        message_id: record.id.to_string(),
        seq,
        room_name: history.room.name.to_string(),
        timestamp: record.timestamp.to_string(),
        mentions: record.shown_mentions(),
        not_in_room: if_any(addressing::not_in_room(&record.message, members)),
        unread: Some(Inbox::open(history, members, &record.agent_name)?.count_addressed()?).filter(|count| *count > 0),
        replayed: None,
        offline: if_any(offline.cloned().collect()),
    })
}

pub fn send_messages(
    cx: &Context,
    agent_name: String,
    room_name: String,
    items: Vec<BatchItem>,
) -> Result<BatchReceipt> {
    let plain =
        |BatchItem { message, metadata }| BatchItemV2 { message, metadata, reply_to: None, expects_reply: None };
    send_messages_v2(cx, agent_name, room_name, items.into_iter().map(plain).collect())
}

pub fn send_messages_v2(
    cx: &Context,
    agent_name: String,
    room_name: String,
    items: Vec<BatchItemV2>,
) -> Result<BatchReceipt> {
    let (agent, room) = (AgentName::parse(&agent_name)?, RoomName::parse(&room_name)?);
    let count = validate::within("the number of messages", items.len(), 1..=MAX_BATCH)?;
    let check = |(at, item): (usize, &BatchItemV2)| {
        let metadata = || item.metadata.as_ref().map(|json| metadata::parse("metadata", json)).transpose();
        let checked = check_text(cx, &item.message).and_then(|()| metadata());
        checked.map_err(|error| Error::validation(format!("messages[{at}].{}", error.message)))
    };
    let metadata = items.iter().enumerate().map(check).collect::<Result<Vec<_>>>()?;
    let mut records: Vec<_> = items
        .iter()
        .zip(&metadata)
        .map(|(item, metadata)| compose(cx, &agent, &item.message, metadata.as_deref(), item.expects_reply))
        .collect();
    cx.in_room(&room, |room| {
        members::act_in(room, &agent)?;
        let (members, now) = (room.members()?, time::format(cx.disk.now_ms()));
        records.iter_mut().for_each(|record| address(record, &members, &now));
        room.write(|history| {
            for (at, (record, item)) in records.iter_mut().zip(&items).enumerate() {
                if item.reply_to.is_some() {
                    link_reply(history, record, &format!("messages[{at}].replyTo"), item.reply_to.as_deref())?;
                }
            }
            Ok(history.append(&mut records)?.then_some(()))
        })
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
    text: &'a str,
    metadata: Option<&'a RawValue>,
    expects_reply: Option<bool>,
) -> Record<'a> {
    Record {
        id: cx.new_id().into(),
        agent_name: (**agent).into(),
        message: text.into(),
        metadata,
        expects_reply: expects_reply == Some(true),
        ..Record::default()
    }
}

/// Fills in what depends on who is a member `now`.
fn address(record: &mut Record, members: &Members, now: &str) {
    let mentioned = addressing::mentioned(&record.message, members);
    record.mentions = mentioned.into_iter().map(|name| Cow::Owned(name.into())).collect();
    record.not_in_room = record.expects_reply.then(|| addressing::not_in_room(&record.message, members));
    record.timestamp = now.to_owned().into();
}

pub fn get_message_count(cx: &Context, room_name: String) -> Result<u64> {
    cx.in_room(&RoomName::parse(&room_name)?, |room| room.read(|history| Ok(history.count().into())))
}

pub fn extract_mentions(text: String) -> Vec<String> {
    mentions::extract(&text).into_iter().map(Into::into).collect()
}
