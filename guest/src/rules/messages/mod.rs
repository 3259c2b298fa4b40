//! Sending messages and reading history.

mod paging;

use std::borrow::Cow;

pub use paging::get_messages;
use serde_json::value::RawValue;

use super::delivery::Inbox;

use super::pauses;
use super::{Context, lookup, members, presence};
use super::{attachments, verdicts};
use crate::model::error::{Error, Result};
use crate::model::facts::PAUSE;
use crate::model::member::Members;
use crate::model::names::{AgentName, RoomName};
use crate::model::record::{Record, verdict_word};
use crate::model::{addressing, mentions, metadata, time, validate};
use crate::store::{Room, Row, Select, Tag, Write};
use crate::wit::messages::{BatchItem, BatchReceipt, Draft, Receipt};

const MAX_BATCH: usize = 1000;
const MAX_KEY_CHARS: usize = 200;
/// In this many of the newest messages.
const KEYS_REMEMBERED: u64 = 10_000;
const MAX_OFFLINE_LISTED: usize = 50;
const MAX_ADDRESSEES_CHECKED: usize = 100;

pub fn send_message(cx: &Context, draft: Draft) -> Result<Receipt> {
    let (agent, room) = (AgentName::parse(&draft.agent_name)?, RoomName::parse(&draft.room_name)?);
    check_text(cx, &draft.message)?;
    let metadata = draft.metadata.map(|json| metadata::parse("metadata", &json)).transpose()?;
    draft.idempotency_key.iter().try_for_each(|key| validate::length("idempotencyKey", key, 1..=MAX_KEY_CHARS))?;
    if draft.verdict.is_some() && draft.reply_to.is_none() {
        return Err(Error::validation("verdict needs replyTo, the message that it is about"));
    }
    let mut record = Record {
        idempotency_key: draft.idempotency_key,
        verdict: draft.verdict.map(|verdict| verdict_word(verdict).into()),
        person: draft.person == Some(true),
        attachment: attachments::parse(draft.attachment, draft.attachment_name)?,
        ..compose(cx, &agent, &draft.message, metadata.as_deref(), draft.expects_reply)
    };
    let reply_to = draft.reply_to.as_deref();
    let (receipt, addressees) = cx.write(&room, |room| {
        let check = |room: &dyn Room| match replay(cx, room, &record, reply_to)? {
            Some(_) => Ok(()),
            None => place(cx, room, &mut record.clone(), reply_to).map(drop),
        };
        members::act_in(cx, room, &agent, check)?;
        address(&mut record, room.members()?, &time::format(cx.now_ms()));
        if let Some(first) = replay(cx, room, &record, reply_to)? {
            // Its sender may have died before it was flushed.
            return room.flush().map(|()| first);
        }
        let pause = place(cx, room, &mut record, reply_to)?;
        // This is worked out first, so that nothing can fail once the message is stored.
        let (receipt, addressees) = outcome(cx, room, &record, 0)?;
        let mut records = Vec::from_iter([std::mem::take(&mut record)].into_iter().chain(pause));
        let committed = post(room, &mut records);
        record = records.swap_remove(0);
        committed.map(|()| (Receipt { seq: record.seq.unwrap_or_default(), ..receipt }, addressees))
    })?;
    let offline: Vec<_> =
        addressees.into_iter().filter(|name| !presence::is_online(cx, name)).take(MAX_OFFLINE_LISTED).collect();
    Ok(Receipt { offline, ..receipt })
}

/// Fills in what a message answers and what it sets, unless the room refuses it. Gives a pause that is to follow.
fn place<'a>(cx: &Context, room: &dyn Room, record: &mut Record, reply_to: Option<&str>) -> Result<Option<Record<'a>>> {
    (record.reply_to, record.reply_to_agent) = parent(room, "replyTo", reply_to)?.unzip();
    record.sets = verdicts::facts_of(room, record)?;
    pauses::admit(cx, room, std::slice::from_ref(record))
}

/// Messages that set nothing depend only on the pause and on their key being unused, so others may pass them.
fn post(room: &mut dyn Room, records: &mut [Record]) -> Result<()> {
    if records.iter().any(|record| !record.sets.is_empty()) {
        return room.commit(Write::Append(records));
    }
    let (sender, key) = (records[0].agent_name.clone(), records[0].idempotency_key.clone());
    let unless = Vec::from_iter(key.iter().map(|key| Tag::Key(&sender, key)).chain([Tag::Sets(PAUSE)]));
    room.commit(Write::Post { records, unless: &unless })
}

/// A receipt, and the addressees who may yet have to be listed in it as offline.
type Outcome = (Receipt, Vec<String>);

/// The `seq` and the sender of the message that is answered.
fn parent(room: &dyn Room, field: &str, reply_to: Option<&str>) -> Result<Option<(u64, String)>> {
    let Some(reference) = reply_to else { return Ok(None) };
    let row = lookup::find(room, field, reference)?;
    room.with_record(&row, |parent| Some((row.seq, parent.agent_name.into())))
}

/// The outcome of an earlier send under the same key. Giving it to another message would lose that.
fn replay(cx: &Context, room: &dyn Room, again: &Record, reply_to: Option<&str>) -> Result<Option<Outcome>> {
    let Some(key) = &again.idempotency_key else { return Ok(None) };
    let recent = room.head()?.last_seq.saturating_sub(KEYS_REMEMBERED - 1)..u64::MAX;
    let Some(first) = room.first(Select::newest(recent).with([Tag::Key(&again.agent_name, key)]))? else {
        return Ok(None);
    };
    let parent = reply_to.map(|reference| lookup::bound(room, "replyTo", reference)).transpose()?;
    room.with_record(&first, |stored| {
        if !is_same(room, again, parent, &stored, &first)? {
            return Err(Error::validation(format!(
                "idempotencyKey was already used for a different message, #{}. Nothing was sent: use a new key.",
                first.seq
            )));
        }
        let (receipt, addressees) = outcome(cx, room, &stored, first.seq)?;
        Ok(Some((Receipt { replayed: true, ..receipt }, addressees)))
    })?
}

/// What a repeat leaves out is not compared.
fn is_same(room: &dyn Room, again: &Record, parent: Option<u64>, stored: &Record, row: &Row) -> Result<bool> {
    let attached = again.attachment.as_ref().and_then(|attachment| attachment.text.as_ref());
    let kept = stored.attachment.as_ref().filter(|_| attached.is_some());
    let kept = kept.map(|attachment| room.attachment(attachment)).transpose()?.flatten();
    Ok(again.message == stored.message
        && (again.verdict.is_none() || again.verdict == stored.verdict)
        && attached == kept.as_ref()
        && parent.is_none_or(|seq| row.reply_to == Some(seq)))
}

fn outcome(cx: &Context, room: &dyn Room, record: &Record, seq: u64) -> Result<Outcome> {
    let (members, sender) = (room.members()?, &*record.agent_name);
    let unread = members.contains_key(sender).then(|| Inbox::open(room, sender)?.count_addressed(&cx.tallies));
    let receipt = Receipt {
        message_id: record.id.to_string(),
        seq,
        room_name: room.name().to_string(),
        timestamp: record.timestamp.to_string(),
        mentions: record.shown_mentions(),
        not_in_room: addressing::not_in_room(&record.message, members),
        unread: unread.transpose()?.unwrap_or(0),
        replayed: false,
        offline: Vec::new(),
    };
    Ok((receipt, addressing::addressees(record, members).take(MAX_ADDRESSEES_CHECKED).cloned().collect()))
}

pub fn send_messages(
    cx: &Context,
    agent_name: String,
    room_name: String,
    items: Vec<BatchItem>,
    person: bool,
) -> Result<BatchReceipt> {
    let (agent, room) = (AgentName::parse(&agent_name)?, RoomName::parse(&room_name)?);
    let count = validate::within("the number of messages", items.len(), 1..=MAX_BATCH)?;
    let check = |(at, item): (usize, &BatchItem)| {
        let metadata = || item.metadata.as_ref().map(|json| metadata::parse("metadata", json)).transpose();
        let checked = check_text(cx, &item.message).and_then(|()| metadata());
        checked.map_err(|error| Error::validation(format!("messages[{at}].{}", error.message)))
    };
    let metadata = items.iter().enumerate().map(check).collect::<Result<Vec<_>>>()?;
    let mut records: Vec<_> = items
        .iter()
        .zip(&metadata)
        .map(|(item, metadata)| compose(cx, &agent, &item.message, metadata.as_deref(), item.expects_reply))
        .map(|record| Record { person, ..record })
        .collect();
    let place = |room: &dyn Room, records: &mut Vec<Record>| {
        records.truncate(count);
        let (members, now) = (room.members()?, time::format(cx.now_ms()));
        for (at, (record, item)) in records.iter_mut().zip(&items).enumerate() {
            address(record, members, &now);
            if let Some(reply_to) = &item.reply_to {
                (record.reply_to, record.reply_to_agent) =
                    parent(room, &format!("messages[{at}].replyTo"), Some(reply_to))?.unzip();
            }
        }
        pauses::admit(cx, room, records).map(|pause| records.extend(pause))
    };
    cx.write(&room, |room| {
        members::act_in(cx, room, &agent, |room| place(room, &mut records))?;
        place(room, &mut records)?;
        post(room, &mut records)
    })?;
    let first_seq = records[0].seq.unwrap_or_default();
    Ok(BatchReceipt { count: count as u32, first_seq, last_seq: first_seq + count as u64 - 1 })
}

fn check_text(cx: &Context, text: &str) -> Result<()> {
    validate::length("message", text, 1..=cx.settings().max_message_chars).map_err(|mut error| {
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
        id: cx.runtime.new_id().into(),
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
    cx.read(&RoomName::parse(&room_name)?, |room| Ok(room.head()?.count.into()))
}

pub fn extract_mentions(text: String) -> Vec<String> {
    mentions::extract(&text).into_iter().map(Into::into).collect()
}
