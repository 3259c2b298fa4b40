//! Sending one message, at most once for each idempotency key.

use super::composing::{address, check_text, compose, find_parent, post};
use crate::model::error::{Error, Result};
use crate::model::names::{AgentName, RoomName};
use crate::model::record::{Record, verdict_word};
use crate::model::{addressing, metadata, time, validate};
use crate::rules::delivery::Inbox;
use crate::rules::pauses::Admission;
use crate::rules::{Context, attachments, erasing, lookup, members, pauses, presence, verdicts};
use crate::store::{Room, Row, Select, Tag};
use crate::wit::messages::{Draft, Receipt};

const MAX_KEY_CHARS: usize = 200;
/// An idempotency key is looked for in this many of the newest messages.
const KEYS_REMEMBERED: u64 = 10_000;
const MAX_OFFLINE_LISTED: usize = 50;
const MAX_ADDRESSEES_CHECKED: usize = 100;

pub fn send_message(cx: &Context, draft: Draft) -> Result<Receipt> {
    let agent = AgentName::parse(&draft.agent_name)?;
    let room = RoomName::parse(&draft.room_name)?;
    check_text(cx, &draft.message)?;
    let metadata = draft.metadata.map(|json| metadata::parse("metadata", &json)).transpose()?;
    if let Some(key) = &draft.idempotency_key {
        validate::length("idempotencyKey", key, 1..=MAX_KEY_CHARS)?;
    }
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
    let (receipt, addressees) = cx.send(&room, |room| {
        let check = |room: &dyn Room| match replay(cx, room, &record, reply_to)? {
            Some(_) => Ok(()),
            None => prepare(cx, room, &mut record.clone(), reply_to).map(drop),
        };
        members::join_if_needed(cx, room, &agent, check)?;
        address(&mut record, room.members()?, &time::format(cx.now_ms()));
        if let Some(first) = replay(cx, room, &record, reply_to)? {
            // The first sender may have died between writing the message and flushing it.
            room.flush()?;
            return Ok(first);
        }
        let admission = prepare(cx, room, &mut record, reply_to)?;
        // This is worked out first, so that nothing can fail once the message is stored.
        let (receipt, addressees) = outcome(cx, room, &record, 0)?;
        let mut records = Vec::from_iter([std::mem::take(&mut record)].into_iter().chain(admission.pause_line));
        let committed = post(room, &mut records, admission.was_counted);
        // The record is put back even after a failure, because the store may run this closure again.
        record = records.swap_remove(0);
        committed?;
        Ok((Receipt { seq: record.seq.unwrap_or_default(), ..receipt }, addressees))
    })?;
    let offline: Vec<_> =
        addressees.into_iter().filter(|name| !presence::is_online(cx, name)).take(MAX_OFFLINE_LISTED).collect();
    Ok(Receipt { offline, ..receipt })
}

/// Fills in the message's parent and the facts that it sets, and checks that the room accepts it.
fn prepare<'a>(cx: &Context, room: &dyn Room, record: &mut Record, reply_to: Option<&str>) -> Result<Admission<'a>> {
    (record.reply_to, record.reply_to_agent) = find_parent(room, "replyTo", reply_to)?.unzip();
    record.sets = verdicts::facts_of(room, record)?;
    pauses::admit(cx, room, std::slice::from_mut(record))
}

/// The outcome of an earlier send with the same idempotency key, if there was one. Reusing a key for a different
/// message is an error, because that message would otherwise be dropped silently.
fn replay(cx: &Context, room: &dyn Room, again: &Record, reply_to: Option<&str>) -> Result<Option<Outcome>> {
    let Some(key) = &again.idempotency_key else { return Ok(None) };
    let recent = room.head()?.last_seq.saturating_sub(KEYS_REMEMBERED - 1)..u64::MAX;
    let Some(first) = room.first(Select::newest(recent).with([Tag::Key(&again.agent_name, key)]))? else {
        erasing::refuse_if_erased(room, again)?;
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

/// Whether a send repeats the stored message. A verdict, attachment or parent that it omits is not compared.
fn is_same(room: &dyn Room, again: &Record, parent: Option<u64>, stored: &Record, row: &Row) -> Result<bool> {
    let attached = again.attachment.as_ref().and_then(|attachment| attachment.text.as_ref());
    let kept = match &stored.attachment {
        Some(attachment) if attached.is_some() => room.attachment(attachment)?,
        _ => None,
    };
    Ok(again.message == stored.message
        && (again.verdict.is_none() || again.verdict == stored.verdict)
        && attached == kept.as_ref()
        && parent.is_none_or(|seq| row.reply_to == Some(seq)))
}

/// A receipt, and the message's addressees. Those who are offline have yet to be added to the receipt.
type Outcome = (Receipt, Vec<String>);

fn outcome(cx: &Context, room: &dyn Room, record: &Record, seq: u64) -> Result<Outcome> {
    let members = room.members()?;
    let sender = &*record.agent_name;
    let mut unread = 0;
    if members.contains_key(sender) {
        unread = Inbox::open(room, sender)?.count_addressed(&cx.unread_counts)?;
    }
    let receipt = Receipt {
        message_id: record.id.to_string(),
        seq,
        room_name: room.name().to_string(),
        timestamp: record.timestamp.to_string(),
        mentions: record.shown_mentions(),
        not_in_room: addressing::not_in_room(&record.message, members),
        unread,
        replayed: false,
        offline: Vec::new(),
    };
    Ok((receipt, addressing::addressees(record, members).take(MAX_ADDRESSEES_CHECKED).cloned().collect()))
}
