//! One member's unread messages in one room.

use std::cell::RefCell;
use std::collections::HashMap;

use super::rebasing;
use crate::model::error::{Error, Result};
use crate::model::mentions;
use crate::model::position::Position;
use crate::rules::lookup;
use crate::rules::reply_limit::ReplyLimit;
use crate::store::{Room, Row, Select, Tag};
use crate::types::Message;

/// Counting looks at no more messages than this, so that it stays quick for a member who is far behind.
const MAX_COUNTED: usize = 10_000;
const MAX_CACHED_COUNTS: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Filter {
    All,
    Addressed,
    RepliesTo(u64),
    /// Addressed, and written by a person.
    FromPeople,
}

impl Filter {
    /// Whether it passes over addressed messages, so that each one that it gives is recorded as read by itself.
    pub fn reads_out_of_order(self) -> bool {
        matches!(self, Self::RepliesTo(_) | Self::FromPeople)
    }
}

/// The last count of unread addressed messages for each epoch of a room and each agent. The next count then only has to
/// look at newer messages.
#[derive(Default)]
pub struct UnreadCountCache(RefCell<HashMap<(u64, String), CachedCount>>);

struct CachedCount {
    position: Position,
    up_to_seq: u64,
    count: u32,
}

/// Who has written to a member.
#[derive(Default)]
pub struct Senders {
    pub anyone: bool,
    pub a_person: bool,
    /// Whether a person has addressed the member itself, and not everyone.
    pub a_person_by_name: bool,
}

pub struct Inbox<'r> {
    room: &'r dyn Room,
    agent: &'r str,
    /// The member's position as it is stored.
    pub stored: Option<Position>,
    /// The same position, corrected for any edits that another program has made to the log since.
    pub position: Position,
}

impl<'r> Inbox<'r> {
    pub fn open(room: &'r dyn Room, agent: &'r str) -> Result<Self> {
        let member = room.members()?.get(agent).ok_or_else(|| Error::not_in_room(agent, room.name()))?;
        let position = rebasing::position_of(room, member)?;
        Ok(Self { room, agent, stored: member.position.clone(), position })
    }

    /// The `seq` up to which every message that matches the filter is read.
    pub fn read_seq(&self, filter: Filter) -> u64 {
        match filter {
            Filter::All => self.position.all_seq(),
            Filter::Addressed | Filter::FromPeople => self.position.addressed_seq(),
            Filter::RepliesTo(parent) => self.position.all_seq().max(parent),
        }
    }

    /// The unread messages after `after_seq` that match the filter: early mail, and then the rest, oldest first.
    fn unread(&self, filter: Filter, after_seq: u64) -> Result<impl Iterator<Item = Result<Row>>> {
        let wanted = match filter {
            Filter::All => [None, None],
            Filter::Addressed => [Some(Tag::For(self.agent)), None],
            Filter::FromPeople => [Some(Tag::For(self.agent)), Some(Tag::Person)],
            Filter::RepliesTo(parent) => [Some(Tag::ReplyTo(parent)), None],
        };
        let select = |seqs| {
            Select::oldest(seqs).with(wanted.into_iter().flatten()).without([
                Tag::From(self.agent),
                Tag::WaitNotice,
                Tag::Bypasses(self.agent),
            ])
        };
        let start = after_seq.max(self.read_seq(filter)).saturating_add(1);
        // Before `middle`, the addressed messages have been read and only the others can be unread.
        let middle = start.max(self.position.addressed_seq().saturating_add(1));
        let mut earlier = None;
        if start < middle {
            earlier = Some(self.room.select(select(start..middle).without([Tag::For(self.agent)]))?);
        }
        let later = self.room.select(select(middle..u64::MAX))?;
        let rows = earlier.into_iter().flatten().chain(later);
        let is_apart =
            |row: &Row| self.position.has_single(row.seq, row.id_hash) || self.position.early.contains(&row.seq);
        let in_order = rows.filter(move |row| !row.as_ref().is_ok_and(is_apart));
        // A wait for the replies to one message leaves early mail unread.
        let early_after = if matches!(filter, Filter::RepliesTo(_)) { u64::MAX } else { after_seq };
        let is_wanted = move |row: &Row| filter != Filter::FromPeople || self.room.has(row, Tag::Person) != Ok(false);
        let early = self.early_mail(early_after).filter(move |row| row.as_ref().map_or(true, is_wanted));
        Ok(early.chain(in_order))
    }

    /// The unread messages after `after_seq` that named the member before it joined, and are still in the room.
    fn early_mail(&self, after_seq: u64) -> impl Iterator<Item = Result<Row>> {
        let seqs = self.position.early.iter().filter(move |seq| **seq > after_seq);
        seqs.filter_map(|seq| self.room.row(*seq).transpose())
    }

    /// The unread messages that are addressed to the member, oldest first.
    pub fn unread_addressed(&self) -> Result<impl Iterator<Item = Result<Row>>> {
        self.unread(Filter::Addressed, 0)
    }

    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.unread(Filter::All, 0)?.next().transpose()?.is_none())
    }

    /// The unread messages that match the filter, without those that the member need do nothing about.
    fn calling_for_a_turn(&self, filter: Filter) -> Result<impl Iterator<Item = Result<Row>>> {
        let keep_if_it_calls = |row: Row| {
            let is_only_news = self.room.with_record(&row, |line| line.no_turn_for.as_deref() == Some(self.agent))?;
            Ok(if is_only_news { None } else { Some(row) })
        };
        Ok(self.unread(filter, 0)?.filter_map(move |row| row.and_then(keep_if_it_calls).transpose()))
    }

    pub fn needs_turn(&self, filter: Filter) -> Result<bool> {
        Ok(self.calling_for_a_turn(filter)?.next().transpose()?.is_some())
    }

    /// The member's position once it has read those of these `seq`s that are unread and addressed to it, and how many
    /// that is. The `seq`s ascend.
    pub fn position_after_reading(&self, seqs: &[u64]) -> Result<(Position, u32)> {
        let mut read = Position::default();
        let mut count = 0;
        let mut has_skipped = false;
        for row in self.unread(Filter::Addressed, 0)?.take(MAX_COUNTED) {
            let row = row?;
            if seqs.last().is_none_or(|last| row.seq > *last) {
                break;
            }
            if seqs.binary_search(&row.seq).is_err() {
                has_skipped = true;
                continue;
            }
            count += 1;
            if has_skipped || self.position.early.contains(&row.seq) {
                read.singles.insert(row.seq, row.id_hash as u32);
            } else {
                read.addressed = Some(rebasing::mark(self.room, &row)?);
            }
        }
        Ok((self.position.merged(&read), count))
    }

    /// Who has written the unread messages that are addressed to the member, and call for a turn.
    pub fn senders(&self) -> Result<Senders> {
        let mut senders = Senders { anyone: self.needs_turn(Filter::Addressed)?, ..Senders::default() };
        for row in self.unread(Filter::Addressed, 0)?.take(MAX_COUNTED) {
            let row = row?;
            if !self.room.has(&row, Tag::Person)? {
                continue;
            }
            self.room.with_record(&row, |line| {
                if line.no_turn_for.as_deref() != Some(self.agent) {
                    senders.a_person = true;
                    senders.a_person_by_name |= !line.addressees().any(mentions::is_everyone);
                }
            })?;
        }
        Ok(senders)
    }

    /// The oldest unread messages that fit the reply, and one more if there is one, to show that more follow.
    pub fn next(&self, filter: Filter, mut reply_limit: ReplyLimit) -> Result<Vec<Message>> {
        let mut messages = Vec::new();
        for row in self.unread(filter, 0)? {
            let message = lookup::message(self.room, &row?)?;
            let fits = reply_limit.admits(&message);
            messages.push(message);
            if !fits {
                break;
            }
        }
        Ok(messages)
    }

    /// How many messages are unread. Only the newest [`MAX_COUNTED`] are looked at. Any older message that lies after
    /// the member's position is assumed to be unread.
    pub fn count_all(&self) -> Result<u32> {
        let head = self.room.head()?;
        let counted_after = head.last_seq.saturating_sub(MAX_COUNTED as u64);
        let skipped_seqs = counted_after.saturating_sub(self.position.all_seq().max(head.cleared_seq));
        let older_messages = head.count.saturating_sub(MAX_COUNTED as u32);
        let assumed_unread = skipped_seqs.min(older_messages.into()) as u32;
        let after_seq = if assumed_unread == 0 { 0 } else { counted_after };
        self.unread(Filter::All, after_seq)?.try_fold(assumed_unread, |count, row| row.map(|_| count + 1))
    }

    /// How many unread messages are addressed to the member.
    pub fn count_addressed(&self, unread_counts: &UnreadCountCache) -> Result<u32> {
        let head = self.room.head()?;
        let mut unread_counts = unread_counts.0.borrow_mut();
        let key = (head.epoch, self.agent.to_owned());
        let known = unread_counts
            .get(&key)
            .filter(|cached| cached.position == self.position && cached.up_to_seq <= head.last_seq);
        let after_seq = known.map_or(0, |cached| cached.up_to_seq);
        let mut count = match known {
            Some(cached) => cached.count,
            None => self.early_mail(0).try_fold(0, |count, row| row.map(|_| count + 1))?,
        };
        let seqs = after_seq.max(self.position.addressed_seq()).saturating_add(1)..u64::MAX;
        for row in self.room.select(Select::newest(seqs).with([Tag::For(self.agent)]))?.take(MAX_COUNTED) {
            let row = row?;
            let is_read = self.position.has_single(row.seq, row.id_hash) || self.room.has(&row, Tag::WaitNotice)?;
            count += u32::from(!is_read && !self.room.has(&row, Tag::From(self.agent))?);
        }
        if unread_counts.len() >= MAX_CACHED_COUNTS {
            unread_counts.clear();
        }
        unread_counts.insert(key, CachedCount { position: self.position.clone(), up_to_seq: head.last_seq, count });
        Ok(count)
    }
}
