//! Marking mail as read for a reader that has only tool calls, and no host that keeps a token for it.
//!
//! A model must copy the value from one call to the next, and a token is too long for that. An ack is short: the number
//! of messages, and a hash of which they were. It marks them only if they are still the first unread ones, so an ack that
//! is stale, repeated or miscopied can make mail come again, but never skips any.

use xxhash_rust::xxh3::xxh3_64;

use super::{mark_read, peek_unread};
use crate::model::error::{Error, Result};
use crate::model::validate;
use crate::rules::Context;
use crate::types::Message;
use crate::wit::delivery::UnreadQuery;

/// The ack for messages that are being handed over. `None` if there are none.
pub fn ack_for(messages: &[Message]) -> Option<String> {
    if messages.is_empty() {
        return None;
    }
    let identity = |message: &Message| format!("{} {} {}\n", message.room_name, message.seq, message.id);
    let identities: String = messages.iter().map(identity).collect();
    Some(format!("{}-{:016x}", messages.len(), xxh3_64(identities.as_bytes())))
}

/// Marks as read the messages that `ack` came with. `query` is the one that fetched them.
pub fn acknowledge(cx: &Context, query: &UnreadQuery, ack: &str) -> Result<()> {
    let count =
        count_in(ack).ok_or_else(|| Error::validation("ack is not one that came with mail; give that, or null"))?;
    let first_unread = peek_unread(cx, UnreadQuery { limit: Some(count), ..query.clone() }, false)?;
    if ack_for(&first_unread.messages).as_deref() == Some(ack) {
        mark_read(cx, first_unread.token)?;
    }
    Ok(())
}

fn count_in(ack: &str) -> Option<u32> {
    let (count, hash) = ack.split_once('-')?;
    u64::from_str_radix(hash, 16).ok()?;
    count.parse().ok().filter(|count| validate::page_limit(Some(*count)).is_ok())
}
