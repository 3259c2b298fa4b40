//! Sending messages and reading history.

use serde_json::value::RawValue;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::inbox::Inbox;
use crate::names::{AgentName, RoomName};
pub use crate::paging::get_messages;
use crate::record::Record;
use crate::room::Room;
use crate::wit::messages::{BatchItem, BatchReceipt, Draft, Receipt};
use crate::{members, mentions, metadata, time, validate};

const MAX_BATCH: usize = 1000;

pub fn send_message(cx: &Context, draft: Draft) -> Result<Receipt> {
    let agent = AgentName::parse(&draft.agent_name)?;
    let room = RoomName::parse(&draft.room_name)?;
    check_text(cx, &draft.message)?;
    let metadata = draft.metadata.map(|json| metadata::parse("metadata", &json)).transpose()?;
    let now = time::format(cx.disk.now_ms());
    let mut record = [compose(cx, &agent, &now, &draft.message, metadata.as_deref())];
    cx.in_room(&room, |room| {
        members::act_in(room, &agent)?;
        // The receipt is worked out first, so that nothing can fail once the message is stored.
        let not_in_room = unreached(room, &record[0])?;
        let unread = room.write(|history| {
            let unread = Inbox::open(history, &agent)?.count_addressed()?;
            Ok(history.append(&mut record)?.then_some(unread))
        })?;
        let [record] = record.clone();
        Ok(Receipt {
            message_id: record.id.into(),
            seq: record.seq.unwrap_or_default(),
            room_name: room.name.to_string(),
            timestamp: record.timestamp.into(),
            mentions: record.mentions.into_iter().map(Into::into).collect(),
            not_in_room: (!not_in_room.is_empty()).then_some(not_in_room),
            unread: (unread > 0).then_some(unread),
        })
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

/// The mentions that reach no member.
fn unreached(room: &Room, record: &Record) -> Result<Vec<String>> {
    let members = room.members()?;
    let reaches_someone =
        |mention: &str| members.iter().any(|(name, member)| !member.left && mentions::reaches(mention, name));
    Ok(record.mentions.iter().filter(|mention| !reaches_someone(mention)).map(|mention| mention.to_string()).collect())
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
