//! Sending several messages in one write, so that either all are stored or none is.

use super::composing::{address, check_text, compose, find_parent, post};
use crate::model::error::{Error, Result};
use crate::model::names::{AgentName, RoomName};
use crate::model::record::Record;
use crate::model::{metadata, time, validate};
use crate::rules::{Context, members, pauses};
use crate::store::Room;
use crate::wit::messages::{BatchItem, BatchReceipt};

const MAX_BATCH: usize = 1000;

pub fn send_messages(
    cx: &Context,
    agent_name: String,
    room_name: String,
    items: Vec<BatchItem>,
    person: bool,
) -> Result<BatchReceipt> {
    let agent = AgentName::parse(&agent_name)?;
    let room = RoomName::parse(&room_name)?;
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
    let prepare = |room: &dyn Room, records: &mut Vec<Record>| {
        // An earlier run of this closure may have added the line of a pause.
        records.truncate(count);
        let members = room.members()?;
        let now = time::format(cx.now_ms());
        for (at, (record, item)) in records.iter_mut().zip(&items).enumerate() {
            address(record, members, &now);
            if let Some(reply_to) = &item.reply_to {
                (record.reply_to, record.reply_to_agent) =
                    find_parent(room, &format!("messages[{at}].replyTo"), Some(reply_to))?.unzip();
            }
        }
        let admission = pauses::admit(cx, room, records)?;
        records.extend(admission.pause_line);
        Ok(admission.was_counted)
    };
    cx.send(&room, |room| {
        members::join_if_needed(cx, room, &agent, |room| prepare(room, &mut records).map(drop))?;
        let was_counted = prepare(room, &mut records)?;
        post(room, &mut records, was_counted)
    })?;
    let first_seq = records[0].seq.unwrap_or_default();
    Ok(BatchReceipt { count: count as u32, first_seq, last_seq: first_seq + count as u64 - 1 })
}
