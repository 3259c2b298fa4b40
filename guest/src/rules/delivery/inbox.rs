//! One member's unread messages in one room.

use std::cell::RefCell;
use std::collections::HashMap;

use super::rebasing;
use crate::model::error::{Error, Result};
use crate::model::mentions;
use crate::model::position::Position;
use crate::rules::budget::Budget;
use crate::rules::lookup;
use crate::store::{Room, Row, Select, Tag};
use crate::types::Message;

/// Counting looks at no more messages than this, so that a long neglect slows nothing down.
const MAX_COUNTED: usize = 10_000;
const TALLIES_KEPT: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Filter {
    All,
    Addressed,
    RepliesTo(u64),
}

/// The last counts of unread addressed messages, by epoch and agent, from which the next ones continue.
#[derive(Default)]
pub struct Tallies(RefCell<HashMap<(u64, String), Tally>>);

struct Tally {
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
    /// As the room has it, and as it applies to the messages of now.
    pub stored: Option<Position>,
    pub position: Position,
}

impl<'r> Inbox<'r> {
    pub fn open(room: &'r dyn Room, agent: &'r str) -> Result<Self> {
        let member = room.members()?.get(agent).ok_or_else(|| Error::not_in_room(agent, room.name()))?;
        Ok(Self { room, agent, stored: member.position.clone(), position: rebasing::position_of(room, member)? })
    }

    /// Up to which `seq` everything under a filter is read.
    pub fn read_seq(&self, filter: Filter) -> u64 {
        match filter {
            Filter::All => self.position.all_seq(),
            Filter::Addressed => self.position.addressed_seq(),
            Filter::RepliesTo(parent) => self.position.all_seq().max(parent),
        }
    }

    /// Oldest first, from `after_seq` on.
    fn unread(&self, filter: Filter, after_seq: u64) -> Result<impl Iterator<Item = Result<Row>>> {
        let wanted = match filter {
            Filter::All => None,
            Filter::Addressed => Some(Tag::For(self.agent)),
            Filter::RepliesTo(parent) => Some(Tag::ReplyTo(parent)),
        };
        let select = |seqs| {
            Select::oldest(seqs).with(wanted).without([
                Tag::From(self.agent),
                Tag::WaitNotice,
                Tag::Bypasses(self.agent),
            ])
        };
        let start = after_seq.max(self.read_seq(filter)).saturating_add(1);
        let middle = start.max(self.position.addressed_seq().saturating_add(1));
        let passed_over =
            (start < middle).then(|| self.room.select(select(start..middle).without([Tag::For(self.agent)])));
        let rows = passed_over.transpose()?.into_iter().flatten().chain(self.room.select(select(middle..u64::MAX))?);
        Ok(rows.filter(|row| !row.as_ref().is_ok_and(|row| self.position.has_single(row.seq, row.id_hash))))
    }

    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.unread(Filter::All, 0)?.next().transpose()?.is_none())
    }

    /// Who has written the unread messages that are addressed to the member.
    pub fn senders(&self) -> Result<Senders> {
        let mut senders = Senders::default();
        for row in self.unread(Filter::Addressed, 0)?.take(MAX_COUNTED) {
            let row = row?;
            senders.anyone = true;
            if self.room.has(&row, Tag::Person)? {
                let is_to_all = self.room.with_record(&row, |line| line.addressees().any(mentions::is_everyone))?;
                senders.a_person = true;
                senders.a_person_by_name |= !is_to_all;
            }
        }
        Ok(senders)
    }

    /// The oldest unread messages: those that fit the budget, and one more if there is one.
    pub fn next(&self, filter: Filter, mut budget: Budget) -> Result<Vec<Message>> {
        let mut messages = Vec::new();
        for row in self.unread(filter, 0)? {
            messages.push(lookup::message(self.room, &row?)?);
            if !budget.admits(&messages[messages.len() - 1]) {
                break;
            }
        }
        Ok(messages)
    }

    /// How many messages are unread. All before the newest 10,000 are taken to be.
    pub fn count_all(&self) -> Result<u32> {
        let head = self.room.head()?;
        let counted_after = head.last_seq.saturating_sub(MAX_COUNTED as u64);
        let taken = counted_after.saturating_sub(self.position.all_seq().max(head.cleared_seq));
        let taken = taken.min(head.count.saturating_sub(MAX_COUNTED as u32).into()) as u32;
        self.unread(Filter::All, if taken == 0 { 0 } else { counted_after })?
            .try_fold(taken, |count, row| row.map(|_| count + 1))
    }

    /// How many unread messages are addressed to the member.
    pub fn count_addressed(&self, tallies: &Tallies) -> Result<u32> {
        let (head, mut tallies) = (self.room.head()?, tallies.0.borrow_mut());
        let key = (head.epoch, self.agent.to_owned());
        let known =
            tallies.get(&key).filter(|tally| tally.position == self.position && tally.up_to_seq <= head.last_seq);
        let (after_seq, mut count) = known.map_or((0, 0), |tally| (tally.up_to_seq, tally.count));
        let seqs = after_seq.max(self.position.addressed_seq()).saturating_add(1)..u64::MAX;
        for row in self.room.select(Select::newest(seqs).with([Tag::For(self.agent)]))?.take(MAX_COUNTED) {
            let row = row?;
            let is_read = self.position.has_single(row.seq, row.id_hash) || self.room.has(&row, Tag::WaitNotice)?;
            count += u32::from(!is_read && !self.room.has(&row, Tag::From(self.agent))?);
        }
        if tallies.len() >= TALLIES_KEPT {
            tallies.clear();
        }
        tallies.insert(key, Tally { position: self.position.clone(), up_to_seq: head.last_seq, count });
        Ok(count)
    }
}
