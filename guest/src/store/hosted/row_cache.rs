//! A cache of the rows that have been read. Within an epoch rows never change, so it can answer a select without a
//! round trip.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::rc::Rc;

use super::encoding::StoredRow;
use super::remote;
use crate::model::error::Result;

/// The cache is emptied when it grows beyond this.
const MAX_BYTES: usize = 8 << 20;
/// An estimate of the memory that one entry takes in a map.
const ENTRY_BYTES: usize = 48;

#[derive(Default)]
pub struct RowCache {
    by_seq: BTreeMap<u64, Rc<StoredRow>>,
    /// Pairs of a tag's hash and the `seq` of a row that has it.
    by_hash: BTreeSet<(u64, u64)>,
    /// For each set of tags, the ranges of `seq`s (as start and end) in which every row with one of those tags is
    /// cached. The empty set stands for all rows.
    complete: HashMap<Vec<u64>, BTreeMap<u64, u64>>,
    pub bytes: usize,
}

impl RowCache {
    pub fn get(&self, seq: u64) -> Option<Rc<StoredRow>> {
        self.by_seq.get(&seq).cloned()
    }

    /// Adds `rows`, which must be all the rows in `seqs` that have one of `tags`.
    pub fn add(&mut self, tags: &[u64], mut seqs: Range<u64>, rows: Vec<remote::Row>) -> Result<()> {
        if self.bytes > MAX_BYTES {
            *self = Self::default();
        }
        for row in rows {
            let stored = StoredRow::decode(row)?;
            let seq = stored.row.seq;
            let line_bytes = stored.line.as_ref().map_or(0, Vec::len);
            self.by_hash.extend(stored.hashes.iter().map(|hash| (*hash, seq)));
            self.bytes += line_bytes + ENTRY_BYTES * (stored.hashes.len() + 2);
            self.by_seq.insert(seq, stored.into());
        }
        let ranges = self.complete.entry(tags.into()).or_default();
        // Merge the new range with those that it touches.
        while let Some((&start, &end)) = ranges.range(..=seqs.end).next_back().filter(|(_, end)| **end >= seqs.start) {
            ranges.remove(&start);
            seqs = seqs.start.min(start)..seqs.end.max(end);
        }
        ranges.insert(seqs.start, seqs.end);
        self.bytes += ENTRY_BYTES * 4;
        Ok(())
    }

    /// The widest range around `seq` in which every row with one of `tags` is cached.
    pub fn complete_around(&self, tags: &[u64], seq: u64) -> Option<Range<u64>> {
        let around = |tags: &[u64]| {
            let (start, end) = self.complete.get(tags)?.range(..=seq).next_back()?;
            (seq < *end).then_some(*start..*end)
        };
        [around(tags), around(&[])].into_iter().flatten().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
    }

    /// The oldest or the newest cached row in `seqs` that has one of `tags`.
    pub fn first(&self, tags: &[u64], seqs: Range<u64>, newest: bool) -> Option<Rc<StoredRow>> {
        fn end<T>(mut items: impl DoubleEndedIterator<Item = T>, last: bool) -> Option<T> {
            if last { items.next_back() } else { items.next() }
        }
        if tags.is_empty() {
            return end(self.by_seq.range(seqs), newest).map(|(_, stored)| stored.clone());
        }
        let ends = tags.iter().filter_map(|tag| end(self.by_hash.range((*tag, seqs.start)..(*tag, seqs.end)), newest));
        let ends = ends.map(|(_, seq)| *seq);
        let seq = if newest { ends.max() } else { ends.min() };
        self.get(seq?)
    }
}
