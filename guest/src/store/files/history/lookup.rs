//! Finding a message's ordinal by its `seq` or id, and counting messages by sender.

use std::collections::HashMap;
use std::ops::Range;

use super::History;
use crate::model::error::Result;
use crate::model::record::id_hash;
use crate::store::files::index::entry::{Entry, sender_hash};

/// An id is looked for among this many of the newest messages before anywhere else.
const RECENT: u32 = 1024;

/// The ordinal of each id in a room, cached between the calls of one import.
#[derive(Default)]
pub struct KnownIds {
    build: u64,
    /// How many messages have been added to `ordinals`.
    count: u32,
    /// The key is an id's hash in two halves, because a `u64` would add four bytes of padding to every entry.
    ordinals: HashMap<[u32; 2], u32>,
}

impl History<'_> {
    /// Finds, by binary search, the first ordinal for which `reached` is true. It must be true for all later ones.
    pub(super) fn first_ordinal(&self, reached: impl Fn(&Entry) -> bool) -> Result<u32> {
        let mut low = 0;
        let mut high = self.count();
        while low < high {
            let middle = low.midpoint(high);
            if reached(&self.entry(middle)?) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        Ok(low)
    }

    /// The ordinal of the first message whose `seq` is above `seq`.
    fn ordinal_after(&self, seq: u64) -> Result<u32> {
        let later = self.totals().last_seq.saturating_sub(seq);
        // This guess is right if the `seq`s have no gaps, which saves the binary search.
        let guess = self.count() - later.min(self.count().into()) as u32;
        if later == 0 || self.count() == 0 || self.entry(guess)?.seq == seq + 1 {
            return Ok(guess);
        }
        if guess == 0 && self.entry(0)?.seq > seq { Ok(0) } else { self.first_ordinal(|entry| entry.seq > seq) }
    }

    /// The ordinals of the messages in a range of `seq`s.
    pub(super) fn ordinals(&self, seqs: &Range<u64>) -> Result<Range<u32>> {
        let ordinal_of = |seq: u64| if seq <= 1 { Ok(0) } else { self.ordinal_after(seq - 1) };
        Ok(ordinal_of(seqs.start)?..ordinal_of(seqs.end)?)
    }

    /// Ids have no order, so this may read the whole index. After the newest messages it tries those around and
    /// before the last one found, which is where a caller that pages backwards by id will have its next one.
    pub(super) fn find_id(&self, hash: u64) -> Result<Option<u32>> {
        let recent = self.count().saturating_sub(RECENT);
        let resume = self.cache.last_found.get().saturating_add(RECENT).min(recent);
        for ordinal in [recent..self.count(), 0..resume, resume..recent].into_iter().flat_map(Iterator::rev) {
            if self.entry(ordinal)?.id == hash {
                self.cache.last_found.set(ordinal);
                return Ok(Some(ordinal));
            }
        }
        Ok(None)
    }

    pub fn seqs_of(&self, ids: &[&str]) -> Result<Vec<Option<u64>>> {
        let mut known = self.cache.ids.borrow_mut();
        if known.build != self.totals().build || known.count > self.count() {
            *known = KnownIds { build: self.totals().build, ..KnownIds::default() };
        }
        for ordinal in known.count..self.count() {
            known.ordinals.insert(bytemuck::cast(self.entry(ordinal)?.id), ordinal);
            known.count = ordinal + 1;
        }
        let seq_of = |id: &&str| {
            let key: [u32; 2] = bytemuck::cast(id_hash(id));
            match known.ordinals.get(&key) {
                Some(ordinal) => Ok(Some(self.entry(*ordinal)?.seq)),
                None => Ok(None),
            }
        };
        ids.iter().map(seq_of).collect()
    }

    /// The summary has the counts, unless the room has more senders than it has space for. Then all entries are read.
    pub fn sent_by(&self, agents: &[&str]) -> Result<Vec<u32>> {
        let senders: Vec<_> = agents.iter().map(|agent| sender_hash(agent)).collect();
        if let Some(counts) = senders.iter().map(|sender| self.index.summary.sent_by(*sender)).collect() {
            return Ok(counts);
        }
        let mut counts: HashMap<_, _> = senders.iter().map(|sender| (*sender, 0)).collect();
        for ordinal in 0..self.count() {
            counts.entry(self.entry(ordinal)?.sender).and_modify(|count| *count += 1);
        }
        Ok(senders.iter().map(|sender| counts[sender]).collect())
    }
}
