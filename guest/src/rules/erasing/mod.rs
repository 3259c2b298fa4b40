//! Removing words, old messages, or a whole room, for good.

mod clear;
mod dropping;
mod prune;
mod redact;
mod redact_text;
mod retries;

pub(super) use clear::{clear, last_clear, missed_mail};
pub use prune::prune_room;
pub use redact::{redact_message, redact_task};
pub use redact_text::redact_text;
pub(super) use retries::refuse_if_erased;

use super::Context;
use crate::model::error::{Error, Result};
use crate::model::facts::{Facts, LASTING};
use crate::model::names::RoomName;
use crate::model::record::Record;
use crate::store::{Edit, Room, Row};

pub fn delete_room(cx: &Context, room_name: String, confirm: bool) -> Result<()> {
    let name = RoomName::parse(&room_name)?;
    if !confirm {
        // A wrong name is reported before the missing confirmation.
        return cx.read(&name, |_| Err(Error::unconfirmed("deleting a room")));
    }
    cx.store.delete(&name)
}

/// All the facts that earlier rewrites have kept.
fn kept_facts(room: &dyn Room) -> Result<Facts> {
    let mut facts = Facts::new();
    for family in LASTING {
        facts.extend(room.kept(family)?);
    }
    Ok(facts)
}

/// The edit that stores `record` in place of its row. The numbers are written out, because a line that another
/// program wrote may have none, and would then be renumbered when lines before it are removed.
fn replacement(row: &Row, record: Record) -> Result<Edit> {
    let line = Record { seq: Some(row.seq), reply_to: row.reply_to, ..record }.line()?;
    Ok(Edit { seqs: row.seq..row.seq + 1, line: Some(line) })
}
