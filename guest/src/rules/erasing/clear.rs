//! Removing all of a room's messages that its work does not depend on.
//!
//! A room with nothing to keep must be empty afterwards. So who cleared it, and whose mail went unread, are recorded
//! as kept facts and not as a message.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::dropping::{Removal, add_survivors};
use crate::model::error::{Error, Result};
use crate::model::facts::{CLEARED, MISSED, PAUSE, TASK, fact, family};
use crate::model::names::RoomName;
use crate::model::position::Position;
use crate::model::time;
use crate::rules::delivery::Inbox;
use crate::rules::{Context, facts, pauses};
use crate::store::{Room, Select, Tag, Write};
use crate::wit::rooms::Clearing;

/// The senders of this many of a member's missed messages are named.
const MISSED_MESSAGES_READ: usize = 20;

/// The value of `cleared`.
#[derive(Deserialize, Serialize)]
struct Cleared {
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<String>,
    at: String,
    count: u64,
}

/// The value of `missed/NAME`: the messages to a member that were cleared before it had read them.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct Missed {
    count: u64,
    /// The newest of them. The member is told until it has read a later message.
    last_seq: u64,
    senders: BTreeSet<String>,
}

impl Missed {
    /// Gives `None` if the member has missed nothing, or has been told.
    fn of(room: &dyn Room, agent: &str, position: &Position) -> Result<Option<Self>> {
        let missed: Self = facts::value(room.kept(MISSED)?, &format!("{MISSED}/{agent}"));
        Ok(if missed.is_news_at(position) { Some(missed) } else { None })
    }

    /// Mail from before a member joined lies behind its position, which lists it until the member reads on.
    fn is_news_at(&self, position: &Position) -> bool {
        position.addressed_seq() < self.last_seq || position.early.contains(&self.last_seq)
    }
}

pub fn clear(cx: &Context, name: &RoomName, confirm: bool, by: Option<&str>, is_person: bool) -> Result<u64> {
    let mut first_unseen = None;
    cx.write(name, |room| {
        if !confirm {
            return Err(Error::unconfirmed("clearing room messages"));
        }
        room.read_members_first()?;
        if !is_person {
            pauses::refuse_if_paused(room)?;
        }
        let head = room.head()?;
        let end = (head.last_seq + 1).min(first_unseen.unwrap_or(u64::MAX));
        let mut staying = BTreeSet::new();
        add_survivors(cx, room, &mut staying, |row| Ok(row.seq < end))?;
        for row in room.select(Select::oldest(end..u64::MAX))? {
            staying.insert(row?.seq);
        }
        let count = u64::from(head.count) - staying.len() as u64;

        let mut removal = Removal::new(room, gaps_between(room, &staying, end)?)?;
        record_missed_mail(room, &mut removal)?;
        if count > 0 {
            let cleared = Cleared { by: by.map(String::from), at: time::format(cx.now_ms()), count };
            removal.keep.extend([fact(CLEARED, &cleared)]);
        }
        if staying.is_empty() && !removal.keep.keys().any(|key| family(key) == TASK) {
            room.commit(Write::Clear { keep: &removal.keep, last_seq: head.last_seq })?;
        } else {
            // This takes longer, so messages that arrive meanwhile stay. Otherwise it might never end in a busy room.
            first_unseen = Some(end);
            let done = format!("{} cleared {count} messages", by.unwrap_or("an unnamed caller"));
            removal.commit(cx, room, done)?;
        }
        Ok(count)
    })
}

fn gaps_between(room: &dyn Room, staying: &BTreeSet<u64>, end: u64) -> Result<Vec<Range<u64>>> {
    let mut gaps = Vec::new();
    let mut start = 0;
    for next in staying.range(..end).copied().chain([end]) {
        // The first gap counts even if it has no messages, because it may have damaged lines.
        if start == 0 || room.first(Select::oldest(start..next))?.is_some() {
            gaps.push(start..next);
        }
        start = next + 1;
    }
    Ok(gaps)
}

fn record_missed_mail(room: &dyn Room, removal: &mut Removal) -> Result<()> {
    let earlier = room.kept(MISSED)?;
    removal.keep.retain(|key, _| family(key) != MISSED);
    for (name, _) in room.members()?.iter().filter(|(_, member)| !member.left) {
        let inbox = Inbox::open(room, name)?;
        let key = format!("{MISSED}/{name}");
        let untold = earlier.get(&key).and_then(|json| serde_json::from_str::<Missed>(json.get()).ok());
        let mut missed = untold.filter(|missed| missed.is_news_at(&inbox.position)).unwrap_or_default();
        for (at, row) in inbox.unread_addressed()?.enumerate() {
            let row = row?;
            if !removal.removes(row.seq) || room.has(&row, Tag::Sets(PAUSE))? {
                continue;
            }
            missed.count += 1;
            missed.last_seq = row.seq;
            if at < MISSED_MESSAGES_READ || missed.senders.is_empty() {
                missed.senders.insert(room.with_record(&row, |record| record.agent_name.into_owned())?);
            }
        }
        if missed.count > 0 {
            removal.keep.extend([fact(key, &missed)]);
        }
    }
    Ok(())
}

/// Tells a reader of the mail that a clear has kept from it.
pub fn missed_mail(room: &dyn Room, agent: &str, position: &Position) -> Result<Option<String>> {
    let Some(missed) = Missed::of(room, agent, position)? else { return Ok(None) };
    Ok(Some(format!(
        "Room '{}' was cleared before you had read {} message(s) to you. Ask {} to send them again.",
        room.name(),
        missed.count,
        facts::some_of(&Vec::from_iter(missed.senders))
    )))
}

pub fn last_clear(room: &dyn Room) -> Result<Option<Clearing>> {
    let cleared: Option<Cleared> = facts::value(room.kept(CLEARED)?, CLEARED);
    Ok(cleared.map(|Cleared { by, at, count }| Clearing { by, at, count }))
}
