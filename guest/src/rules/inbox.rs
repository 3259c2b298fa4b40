//! One member's unread messages in one room.

use crate::model::error::{Error, Result};
use crate::model::member::Change;
use crate::rules::budget::Budget;
use crate::rules::position::{self, Mark, Position};
use crate::store::files::history::{Addressee, History};
use crate::store::files::index::entry::{Entry, WAIT_NOTICE, sender_hash};
use crate::store::files::roster::Members;
use crate::types::Message;

/// Counting looks at no more messages than this, so that a long neglect slows nothing down.
const MAX_COUNTED: usize = 10_000;
/// After passing this many messages that hold nothing for the member, its position is saved past them.
const SAVE_AFTER_PASSING: u32 = 64;
const ENTRIES_PER_CLOCK_LOOK: u32 = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Filter {
    All,
    Addressed,
    RepliesTo(u64),
}

/// The last count of unread addressed messages, from which the next one continues.
pub struct Tally {
    agent: String,
    index_build: u64,
    position: Position,
    up_to_seq: u64,
    count: u32,
}

pub struct Inbox<'h> {
    history: &'h History<'h>,
    agent: &'h str,
    addressee: Addressee<'h>,
    pub position: Position,
}

impl<'h> Inbox<'h> {
    /// `members` must have been read before `history`. A newer position would name a message that is not
    /// there yet, and be taken for one whose message was deleted.
    pub fn open(history: &'h History<'h>, members: &Members, agent: &'h str) -> Result<Self> {
        let member = members.get(agent).map(|member| (member.position.clone(), member.joined_at.clone()));
        let (stored, joined_at) = member.ok_or_else(|| Error::not_in_room(agent, history.room.name))?;
        let position = match &stored {
            Some(position) => position.rebased(history)?,
            None => Position::on_joining(history, position::count_before(history, &joined_at)?)?,
        };
        let inbox = Self { history, agent, addressee: Addressee::new(agent), position };
        // An editor may be in the middle of saving an empty log.
        if stored.as_ref() != Some(&inbox.position) && history.count() > 0 {
            inbox.save(stored.as_ref(), &inbox.position)?;
        }
        Ok(inbox)
    }

    /// Stores a position that consumes nothing, unless someone else has moved it.
    fn save(&self, expected: Option<&Position>, position: &Position) -> Result<()> {
        self.history.room.change_members(|members| {
            let unmoved = members.get(self.agent).is_some_and(|member| member.position.as_ref() == expected);
            let change = Change { position: Some(position.clone()), ..Change::to(self.agent) };
            Ok((unmoved.then_some(change).into_iter().collect(), ()))
        })
    }

    fn is_unread(&self, entry: &Entry) -> Result<bool> {
        let read = entry.flags & WAIT_NOTICE != 0
            || self.position.has_single(entry)
            || (entry.seq <= self.position.addressed_seq() && self.history.is_addressed_to(entry, &self.addressee)?);
        let own = || self.history.with_record(entry, |record| record.agent_name == self.agent);
        Ok(!(read || (entry.sender == sender_hash(self.agent) && own()?)))
    }

    /// The oldest unread messages: those that fit the budget, and one more if there is one.
    pub fn next(&self, filter: Filter, mut budget: Budget) -> Result<Vec<Message>> {
        let history = self.history;
        let (after_seq, up_to_seq) = match filter {
            Filter::All => (self.position.all_seq(), u64::MAX),
            Filter::RepliesTo(parent) => (self.position.all_seq().max(parent), u64::MAX),
            Filter::Addressed => {
                let newest = history.addressed_to(&self.addressee).next().transpose()?;
                (self.position.addressed_seq(), newest.map_or(0, |entry| entry.seq))
            }
        };
        let places = history.place_after(after_seq)?..history.place_after(up_to_seq)?;
        let mut messages = Vec::new();
        for place in places.clone() {
            let entry = history.entry(place)?;
            let wanted = match filter {
                Filter::All => true,
                Filter::Addressed => history.is_addressed_to(&entry, &self.addressee)?,
                Filter::RepliesTo(parent) => entry.parent() == Some(parent),
            };
            if wanted && self.is_unread(&entry)? {
                messages.push(history.message(&entry)?);
                if !budget.admits(&messages[messages.len() - 1]) {
                    break;
                }
            } else if messages.is_empty()
                && (place + 1 - places.start).is_multiple_of(ENTRIES_PER_CLOCK_LOOK)
                && history.room.cx.step_is_over()
                && self.pass(filter, place + 1)?
            {
                return Err(Error::busy(format!("looking through room '{}'", history.room.name)));
            }
        }
        if messages.is_empty() && places.len() >= SAVE_AFTER_PASSING as usize {
            self.pass(filter, places.end)?;
        }
        Ok(messages)
    }

    /// Saves that nothing before `place` is unread under `filter`, if a position can say so.
    fn pass(&self, filter: Filter, place: u32) -> Result<bool> {
        let mark = Mark::before(self.history, place)?;
        let passed = match filter {
            Filter::All => Position { all: mark, ..Position::default() },
            Filter::Addressed => Position { addressed: mark, ..Position::default() },
            Filter::RepliesTo(_) => return Ok(false),
        };
        self.save(Some(&self.position), &self.position.merged(&passed)).map(|()| true)
    }

    /// How many messages are unread. All before the newest 10,000 are taken to be.
    pub fn count_all(&self) -> Result<u32> {
        let (first, end) = (self.history.place_after(self.position.all_seq())?, self.history.count());
        let counted_from = first.max(end.saturating_sub(MAX_COUNTED as u32));
        (counted_from..end).try_fold(counted_from - first, |count, place| {
            Ok(count + u32::from(self.is_unread(&self.history.entry(place)?)?))
        })
    }

    /// How many unread messages are addressed to the member.
    pub fn count_addressed(&self) -> Result<u32> {
        let (summary, cache) = (self.history.summary(), &self.history.room.cache.tally);
        let known = cache.take().filter(|tally| {
            (&*tally.agent, tally.index_build, &tally.position) == (self.agent, summary.build, &self.position)
                && tally.up_to_seq <= summary.last_seq
        });
        let (after_seq, mut count) = known.map_or((0, 0), |tally| (tally.up_to_seq, tally.count));
        for entry in self.history.addressed_to(&self.addressee).take(MAX_COUNTED) {
            match entry? {
                entry if entry.seq <= after_seq.max(self.position.addressed_seq()) => break,
                entry => count += u32::from(self.is_unread(&entry)?),
            }
        }
        let (agent, position) = (self.agent.into(), self.position.clone());
        cache.set(Some(Tally { agent, index_build: summary.build, position, up_to_seq: summary.last_seq, count }));
        Ok(count)
    }
}
