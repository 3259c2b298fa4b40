//! Removing the messages that are older than a given time.

use std::collections::BTreeSet;
use std::ops::Range;

use super::dropping::{Removal, add_survivors};
use crate::model::error::{Error, Result};
use crate::model::facts::PAUSE;
use crate::model::names::RoomName;
use crate::model::{time, validate};
use crate::rules::Context;
use crate::rules::delivery::Inbox;
use crate::store::{Room, Row, Select, Tag};

pub fn prune_room(cx: &Context, room_name: String, before: String, confirm: bool) -> Result<u64> {
    let before_ms = validate::instant("before", &before)?;
    // Messages that arrive after the first look stay, so that a busy room cannot keep the prune from ending.
    let mut first_unseen = None;
    cx.write(&RoomName::parse(&room_name)?, |room| {
        if !confirm {
            return Err(Error::unconfirmed("pruning a room"));
        }
        room.read_members_first()?;
        let end = (room.head()?.last_seq + 1).min(first_unseen.unwrap_or(u64::MAX));
        first_unseen = Some(end);
        let (gaps, count) = choose(cx, room, before_ms, end)?;
        if count > 0 {
            Removal::new(room, gaps)?.commit(cx, room, format!("pruned {count} messages"))?;
        }
        Ok(count)
    })
}

/// The ranges of `seq`s to remove, and how many messages they hold. Every message below `end` is looked at, because an
/// import can put old messages after new ones.
fn choose(cx: &Context, room: &dyn Room, before_ms: i64, end: u64) -> Result<(Vec<Range<u64>>, u64)> {
    let is_old = |row: &Row| -> Result<bool> {
        let sent_ms = room.with_record(row, |record| time::parse(&record.timestamp))?;
        Ok(row.seq < end && sent_ms.is_some_and(|sent_ms| sent_ms < before_ms))
    };
    let mut staying = unread_mail(room)?;
    add_survivors(cx, room, &mut staying, is_old)?;

    let mut gaps = Vec::new();
    let mut count = 0;
    let mut gap_start = None;
    for (at, row) in room.select(Select::oldest(0..end))?.enumerate() {
        let row = row?;
        if !staying.contains(&row.seq) && is_old(&row)? {
            gap_start.get_or_insert(if at == 0 { 0 } else { row.seq });
            count += 1;
        } else if let Some(start) = gap_start.take() {
            gaps.push(start..row.seq);
        }
    }
    gaps.extend(gap_start.map(|start| start..end));
    Ok((gaps, count))
}

/// The messages that are addressed to a member who has not read them yet. The line of a pause is not among them, since
/// the pause itself is kept.
fn unread_mail(room: &dyn Room) -> Result<BTreeSet<u64>> {
    let mut seqs = BTreeSet::new();
    for (name, _) in room.members()?.iter().filter(|(_, member)| !member.left) {
        let inbox = Inbox::open(room, name)?;
        for row in inbox.unread_addressed()? {
            let row = row?;
            if !room.has(&row, Tag::Sets(PAUSE))? {
                seqs.insert(row.seq);
            }
        }
    }
    Ok(seqs)
}
