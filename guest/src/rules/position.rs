//! What a member has read.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::error::Result;
use crate::model::time;
use crate::store::files::history::History;
use crate::store::files::index::entry::{Entry, id_hash};
use crate::types::Message;

/// How many earlier messages a new member finds unread.
pub const BACKLOG: u32 = 50;
/// Beyond this, the oldest messages that were read out of order count as unread again.
const MAX_SINGLES: usize = 1000;

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Position {
    /// Everything up to here is read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub all: Option<Mark>,
    /// Everything addressed to the member up to here is read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub addressed: Option<Mark>,
    /// Messages read out of order: `seq`, and part of the hash of the id.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub singles: BTreeMap<u64, u32>,
}

/// A message. Another program may renumber or delete it, so its id and time are kept too.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Mark {
    pub seq: u64,
    pub id: String,
    pub at: String,
}

impl Position {
    /// The position of a member that joins when the room has `count` messages.
    pub fn on_joining(history: &History, count: u32) -> Result<Self> {
        Ok(Self { all: Mark::before(history, count.saturating_sub(BACKLOG))?, ..Self::default() })
    }

    pub fn all_seq(&self) -> u64 {
        self.all.as_ref().map_or(0, |mark| mark.seq)
    }

    pub fn addressed_seq(&self) -> u64 {
        self.addressed.as_ref().map_or(0, |mark| mark.seq).max(self.all_seq())
    }

    pub fn single(message: &Message) -> (u64, u32) {
        (message.seq, id_hash(&message.id) as u32)
    }

    pub fn has_single(&self, entry: &Entry) -> bool {
        self.singles.get(&entry.seq) == Some(&(entry.id as u32))
    }

    /// What either has read.
    pub fn merged(&self, other: &Self) -> Self {
        let later = |a: &Option<Mark>, b: &Option<Mark>| a.iter().chain(b).max_by_key(|mark| mark.seq).cloned();
        let all = later(&self.all, &other.all);
        let beyond_all = |seq: u64| all.as_ref().is_none_or(|all| seq > all.seq);
        let addressed = later(&self.addressed, &other.addressed).filter(|mark| beyond_all(mark.seq));
        let mut singles = self.singles.clone();
        singles.extend(&other.singles);
        singles.retain(|seq, _| beyond_all(*seq));
        while singles.len() > MAX_SINGLES {
            singles.pop_first();
        }
        Self { all, addressed, singles }
    }

    /// What both have read.
    pub fn common(&self, other: &Self) -> Self {
        let earlier = |a: &Option<Mark>, b: &Option<Mark>| {
            a.iter().zip(b).map(|(a, b)| if a.seq <= b.seq { a } else { b }).next().cloned()
        };
        let addressed = |position: &Self| position.addressed.clone().or(position.all.clone());
        let mut singles = self.singles.clone();
        singles.retain(|seq, _| other.singles.contains_key(seq) || *seq <= other.all_seq());
        Self { all: earlier(&self.all, &other.all), addressed: earlier(&addressed(self), &addressed(other)), singles }
    }

    pub fn is_behind(&self, other: &Self) -> bool {
        self.all_seq() < other.all_seq() || self.addressed_seq() < other.addressed_seq()
    }

    /// The same position in the log as it now is.
    pub fn rebased(&self, history: &History) -> Result<Self> {
        let rebase = |mark: &Option<Mark>| mark.as_ref().map_or(Ok(None), |mark| mark.rebased(history));
        Ok(Self { all: rebase(&self.all)?, addressed: rebase(&self.addressed)?, singles: self.singles.clone() })
    }
}

impl Mark {
    pub fn of(message: &Message) -> Self {
        Self { seq: message.seq, id: message.id.clone(), at: message.timestamp.clone() }
    }

    /// The message before a place, if there is one.
    pub fn before(history: &History, place: u32) -> Result<Option<Self>> {
        place.checked_sub(1).map(|last| Ok(Self::of(&history.message(&history.entry(last)?)?))).transpose()
    }

    fn rebased(&self, history: &History) -> Result<Option<Self>> {
        let cleared = (1..=history.log.cleared_seq()).contains(&self.seq);
        if cleared || history.find_seq(self.seq)?.is_some_and(|entry| entry.id == id_hash(&self.id)) {
            return Ok(Some(self.clone()));
        }
        match history.find_id(&self.id)? {
            Some(entry) => Ok(Some(Self { seq: entry.seq, ..self.clone() })),
            None => Self::before(history, self.count_surely_read(history)?),
        }
    }

    /// For a mark whose message is gone. An older message that we did not number may be new to the log,
    /// so as many of those count as unread as would for a new member.
    fn count_surely_read(&self, history: &History) -> Result<u32> {
        let numbered_before = self.seq.checked_sub(1).map_or(Ok(u32::MAX), |seq| history.place_after(seq))?;
        let older = count_before(history, &self.at)?.min(numbered_before);
        let least = older.saturating_sub(BACKLOG);
        for place in (least..older).rev() {
            if history.with_record(&history.entry(place)?, |record| record.seq.is_some_and(|seq| seq < self.seq))? {
                return Ok(place + 1);
            }
        }
        Ok(least)
    }
}

/// How many messages precede the last run of those that are not known to be older than `timestamp`.
pub fn count_before(history: &History, timestamp: &str) -> Result<u32> {
    let Some(limit) = time::parse(timestamp) else { return Ok(0) };
    for place in (0..history.count()).rev() {
        let sent = history.with_record(&history.entry(place)?, |record| time::parse(&record.timestamp))?;
        if sent.is_some_and(|sent| sent < limit) {
            return Ok(place + 1);
        }
    }
    Ok(0)
}
