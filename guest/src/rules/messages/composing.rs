//! The steps from a text to a stored line that a single message and a batch share.

use std::borrow::Cow;

use serde_json::value::RawValue;

use crate::model::error::Result;
use crate::model::facts::PAUSE;
use crate::model::member::Members;
use crate::model::names::AgentName;
use crate::model::record::Record;
use crate::model::{addressing, validate};
use crate::rules::{Context, lookup};
use crate::store::{Room, Tag, Write};

pub(super) fn check_text(cx: &Context, text: &str) -> Result<()> {
    validate::length("message", text, 1..=cx.settings().max_message_chars).map_err(|mut error| {
        if !text.is_empty() {
            error.message +=
                ". Send long text as an attachment, or raise --max-message-chars (AGENT_COMM_MAX_MESSAGE_CHARS).";
        }
        error
    })
}

pub(super) fn compose<'a>(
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

/// Fills in the timestamp, and the fields that depend on who is a member at that time.
pub(super) fn address(record: &mut Record, members: &Members, now: &str) {
    let mentioned = addressing::mentioned(&record.message, members);
    record.mentions = mentioned.into_iter().map(|name| Cow::Owned(name.into())).collect();
    record.not_in_room = record.expects_reply.then(|| addressing::expected_to_join(&record.message, members));
    record.timestamp = now.to_owned().into();
}

/// The `seq` and the sender of the message that is answered.
pub(super) fn find_parent(room: &dyn Room, field: &str, reply_to: Option<&str>) -> Result<Option<(u64, String)>> {
    let Some(reference) = reply_to else { return Ok(None) };
    let row = lookup::find(room, field, reference)?;
    room.with_record(&row, |parent| Some((row.seq, parent.agent_name.into())))
}

/// Stores messages. Those that set no facts and were not counted against a limit stay valid when other messages get in
/// first, unless one of these changes the pause or uses the same idempotency key. So concurrent senders seldom retry.
pub(super) fn post(room: &mut dyn Room, records: &mut [Record], was_counted: bool) -> Result<()> {
    if was_counted || records.iter().any(|record| !record.sets.is_empty()) {
        return room.commit(Write::Append(records));
    }
    let sender = records[0].agent_name.clone();
    let key = records[0].idempotency_key.clone();
    let unless = Vec::from_iter(key.iter().map(|key| Tag::Key(&sender, key)).chain([Tag::Sets(PAUSE)]));
    room.commit(Write::Post { records, unless: &unless })
}
