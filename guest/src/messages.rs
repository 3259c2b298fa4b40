//! Sending messages and reading history.

use crate::context::Context;
use crate::error::Result;
use crate::inbox::Inbox;
use crate::names::{AgentName, RoomName};
pub use crate::paging::get_messages;
use crate::record::Record;
use crate::room::Room;
use crate::wit::messages::{Draft, Receipt};
use crate::{members, mentions, metadata, time, validate};

pub fn send_message(cx: &Context, draft: Draft) -> Result<Receipt> {
    let agent = AgentName::parse(&draft.agent_name)?;
    let room = RoomName::parse(&draft.room_name)?;
    check_text(cx, "message", &draft.message)?;
    let metadata = draft.metadata.map(|json| metadata::parse("metadata", &json)).transpose()?;
    let mut record = [Record { metadata: metadata.as_deref(), ..compose(cx, &agent, &draft.message) }];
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

/// The mentions that reach no member.
fn unreached(room: &Room, record: &Record) -> Result<Vec<String>> {
    let members = room.members()?;
    let reaches_someone =
        |mention: &str| members.iter().any(|(name, member)| !member.left && mentions::reaches(mention, name));
    Ok(record.mentions.iter().filter(|mention| !reaches_someone(mention)).map(|mention| mention.to_string()).collect())
}

fn check_text(cx: &Context, field: &str, text: &str) -> Result<()> {
    validate::length(field, text, 1..=cx.settings.max_message_chars).map_err(|mut error| {
        if !text.is_empty() {
            error.message +=
                ". Send long text as an attachment, or raise --max-message-chars (AGENT_COMM_MAX_MESSAGE_CHARS).";
        }
        error
    })
}

fn compose<'a>(cx: &Context, agent: &'a AgentName, text: &'a str) -> Record<'a> {
    Record {
        id: cx.new_id().into(),
        agent_name: (**agent).into(),
        message: text.into(),
        timestamp: time::format(cx.disk.now_ms()).into(),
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
