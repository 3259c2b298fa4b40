//! What a member has read.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::record::id_hash;
use crate::types::Message;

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
    /// Messages that were read out of order. Each `seq` maps to the low bits of the hash of the message's id.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub singles: BTreeMap<u64, u32>,
    /// The `seq`s of messages that named the member before it joined. They are unread whatever the marks say, and are
    /// delivered first.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub early: BTreeSet<u64>,
    /// Whether still older messages named it, for which `early` had no room.
    #[serde(rename = "earlyIsCut", skip_serializing_if = "std::ops::Not::not")]
    pub early_is_cut: bool,
}

/// Points at a message. Another program may renumber or delete that, so its id and time are kept too.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Mark {
    pub seq: u64,
    pub id: String,
    pub at: String,
}

impl Position {
    pub fn all_seq(&self) -> u64 {
        self.all.as_ref().map_or(0, |mark| mark.seq)
    }

    pub fn addressed_seq(&self) -> u64 {
        self.addressed.as_ref().map_or(0, |mark| mark.seq).max(self.all_seq())
    }

    pub fn single(message: &Message) -> (u64, u32) {
        (message.seq, id_hash(&message.id) as u32)
    }

    pub fn has_single(&self, seq: u64, id_hash: u64) -> bool {
        self.singles.get(&seq) == Some(&(id_hash as u32))
    }

    /// This position, once what `other` marks has been read as well.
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
        let mut early = self.early.clone();
        // Early mail comes first, so when a mark moves, any that is left is no longer in the room.
        let has_moved = other.all.is_some() || other.addressed.is_some();
        early.retain(|seq| !has_moved && !other.singles.contains_key(seq));
        let early_is_cut = self.early_is_cut && !early.is_empty();
        Self { all, addressed, singles, early, early_is_cut }
    }

    /// The position at which a message is read only if it is read at both.
    pub fn common(&self, other: &Self) -> Self {
        let earlier = |a: &Option<Mark>, b: &Option<Mark>| {
            let a = a.as_ref()?;
            let b = b.as_ref()?;
            Some(if a.seq <= b.seq { a.clone() } else { b.clone() })
        };
        let addressed = |position: &Self| position.addressed.clone().or(position.all.clone());
        let mut singles = self.singles.clone();
        singles.retain(|seq, _| other.singles.contains_key(seq) || *seq <= other.all_seq());
        Self {
            all: earlier(&self.all, &other.all),
            addressed: earlier(&addressed(self), &addressed(other)),
            singles,
            early: &self.early | &other.early,
            early_is_cut: self.early_is_cut || other.early_is_cut,
        }
    }

    pub fn is_behind(&self, other: &Self) -> bool {
        self.all_seq() < other.all_seq()
            || self.addressed_seq() < other.addressed_seq()
            || !self.early.is_subset(&other.early)
    }
}

impl Mark {
    pub fn of(message: &Message) -> Self {
        Self { seq: message.seq, id: message.id.clone(), at: message.timestamp.clone() }
    }
}
