//! Finding a message by its `seq` or its id.

use crate::model::error::{Error, Result};
use crate::store::files::history::History;
use crate::store::files::index::entry::{Entry, id_hash};

/// An id is looked for among this many of the newest messages before anywhere else.
const RECENT: u32 = 1024;

impl History<'_> {
    /// The first place for which `reached` holds, given that it holds for all later ones.
    pub fn first_place(&self, reached: impl Fn(&Entry) -> bool) -> Result<u32> {
        let (mut low, mut high) = (0, self.count());
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if reached(&self.entry(middle)?) { (low, middle) } else { (middle + 1, high) };
        }
        Ok(low)
    }

    /// The place of the first message whose `seq` is higher.
    pub fn place_after(&self, seq: u64) -> Result<u32> {
        let later = self.summary().last_seq.saturating_sub(seq);
        // Right, unless another program has deleted lines.
        let guess = self.count() - later.min(self.count().into()) as u32;
        if later == 0 || self.count() == 0 || self.entry(guess)?.seq == seq + 1 {
            return Ok(guess);
        }
        if guess == 0 && self.entry(0)?.seq > seq { Ok(0) } else { self.first_place(|entry| entry.seq > seq) }
    }

    pub fn find_seq(&self, seq: u64) -> Result<Option<Entry>> {
        let entry = self.place_after(seq)?.checked_sub(1).map(|place| self.entry(place)).transpose()?;
        Ok(entry.filter(|entry| entry.seq == seq))
    }

    /// Ids have no order, so this may read the whole index. It looks near the last one found first, for paging.
    pub fn find_id(&self, id: &str) -> Result<Option<Entry>> {
        let (hash, last_found) = (id_hash(id), &self.room.cache.last_found);
        let recent = self.count().saturating_sub(RECENT);
        let resume = last_found.get().saturating_add(RECENT).min(recent);
        for place in [recent..self.count(), 0..resume, resume..recent].into_iter().flat_map(Iterator::rev) {
            let entry = self.entry(place)?;
            if entry.id == hash {
                last_found.set(place);
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    /// The message that an argument refers to.
    pub fn find(&self, field: &str, reference: &str) -> Result<Entry> {
        let entry = match parse_seq(reference) {
            Some(seq) => self.find_seq(seq)?,
            None => self.find_id(reference)?,
        };
        entry.ok_or_else(|| {
            let shown: String = reference.chars().take(60).collect();
            Error::other(
                "MESSAGE_NOT_FOUND",
                format!("{field}: message {shown:?} not found in room '{}'.", self.room.name),
            )
        })
    }

    /// The `seq` that an argument refers to. As a bound, it need not be in the room.
    pub fn bound(&self, field: &str, reference: &str) -> Result<u64> {
        parse_seq(reference).map_or_else(|| Ok(self.find(field, reference)?.seq), Ok)
    }
}

/// People see a `seq` as `#12`.
fn parse_seq(reference: &str) -> Option<u64> {
    reference.strip_prefix('#').unwrap_or(reference).parse().ok()
}
