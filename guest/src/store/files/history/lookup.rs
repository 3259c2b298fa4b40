//! Finding places by `seq` or id, and counting by sender.

use std::collections::HashMap;
use std::ops::Range;

use super::History;
use crate::model::error::Result;
use crate::model::record::id_hash;
use crate::store::files::index::entry::{Entry, sender_hash};

/// An id is looked for among this many of the newest messages before anywhere else.
const RECENT: u32 = 1024;

/// The places of a room's ids, kept between the pieces of an import. Hashes are split, to save their padding.
#[derive(Default)]
pub struct KnownIds {
    build: u64,
    count: u32,
    places: HashMap<[u32; 2], u32>,
}

impl History<'_> {
    /// The first place for which `reached` holds, given that it holds for all later ones.
    fn first_place(&self, reached: impl Fn(&Entry) -> bool) -> Result<u32> {
        let (mut low, mut high) = (0, self.count());
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if reached(&self.entry(middle)?) { (low, middle) } else { (middle + 1, high) };
        }
        Ok(low)
    }

    /// The place of the first message whose `seq` is higher.
    fn place_after(&self, seq: u64) -> Result<u32> {
        let later = self.totals().last_seq.saturating_sub(seq);
        // Right, unless another program has deleted lines.
        let guess = self.count() - later.min(self.count().into()) as u32;
        if later == 0 || self.count() == 0 || self.entry(guess)?.seq == seq + 1 {
            return Ok(guess);
        }
        if guess == 0 && self.entry(0)?.seq > seq { Ok(0) } else { self.first_place(|entry| entry.seq > seq) }
    }

    pub(super) fn places(&self, seqs: &Range<u64>) -> Result<Range<u32>> {
        let place_of =
            |seq: u64| seq.checked_sub(1).filter(|before| *before > 0).map_or(Ok(0), |before| self.place_after(before));
        Ok(place_of(seqs.start)?..place_of(seqs.end)?)
    }

    /// Ids have no order, so this may read the whole index. It looks near the last one found first, for paging.
    pub(super) fn find_id(&self, hash: u64) -> Result<Option<u32>> {
        let recent = self.count().saturating_sub(RECENT);
        let resume = self.cache.last_found.get().saturating_add(RECENT).min(recent);
        for place in [recent..self.count(), 0..resume, resume..recent].into_iter().flat_map(Iterator::rev) {
            if self.entry(place)?.id == hash {
                self.cache.last_found.set(place);
                return Ok(Some(place));
            }
        }
        Ok(None)
    }

    pub fn seqs_of(&self, ids: &[&str]) -> Result<Vec<Option<u64>>> {
        let mut known = self.cache.ids.borrow_mut();
        if known.build != self.totals().build || known.count > self.count() {
            *known = KnownIds { build: self.totals().build, ..KnownIds::default() };
        }
        for place in known.count..self.count() {
            known.places.insert(bytemuck::cast(self.entry(place)?.id), place);
            known.count = place + 1;
        }
        let place = |id: &str| known.places.get(&bytemuck::cast::<_, [u32; 2]>(id_hash(id)));
        ids.iter().map(|id| place(id).map(|place| Ok(self.entry(*place)?.seq)).transpose()).collect()
    }

    /// Only a room with thousands of senders needs its index read.
    pub fn sent_by(&self, agents: &[&str]) -> Result<Vec<u32>> {
        let senders: Vec<_> = agents.iter().map(|agent| sender_hash(agent)).collect();
        if let Some(counts) = senders.iter().map(|sender| self.index.summary.sent_by(*sender)).collect() {
            return Ok(counts);
        }
        let mut counts: HashMap<_, _> = senders.iter().map(|sender| (*sender, 0)).collect();
        for place in 0..self.count() {
            counts.entry(self.entry(place)?.sender).and_modify(|count| *count += 1);
        }
        Ok(senders.iter().map(|sender| counts[sender]).collect())
    }
}
