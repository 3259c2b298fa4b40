//! The rows of one epoch that have been read. They never change, so they answer selects without a round trip.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::rc::Rc;

use super::encoding::Stored;
use super::remote;
use crate::model::error::Result;

/// Beyond this, all are forgotten.
const MAX_BYTES: usize = 8 << 20;
/// What the maps take for one entry, roughly.
const ENTRY_BYTES: usize = 48;

#[derive(Default)]
pub struct Rows {
    by_seq: BTreeMap<u64, Rc<Stored>>,
    by_mark: BTreeSet<(u64, u64)>,
    /// For some tags, the ranges in which every row with one of them is here. No tags stands for all rows.
    complete: HashMap<Vec<u64>, BTreeMap<u64, u64>>,
    pub bytes: usize,
}

impl Rows {
    pub fn get(&self, seq: u64) -> Option<Rc<Stored>> {
        self.by_seq.get(&seq).cloned()
    }

    /// `rows` are all that have one of `tags` among `seqs`.
    pub fn add(&mut self, tags: &[u64], mut seqs: Range<u64>, rows: Vec<remote::Row>) -> Result<()> {
        if self.bytes > MAX_BYTES {
            *self = Self::default();
        }
        for row in rows {
            let stored = Stored::decode(row)?;
            let (seq, line_bytes) = (stored.row.seq, stored.line.as_ref().map_or(0, Vec::len));
            self.by_mark.extend(stored.marks.iter().map(|mark| (*mark, seq)));
            self.bytes += line_bytes + ENTRY_BYTES * (stored.marks.len() + 2);
            self.by_seq.insert(seq, stored.into());
        }
        let ranges = self.complete.entry(tags.into()).or_default();
        while let Some((&start, &end)) = ranges.range(..=seqs.end).next_back().filter(|(_, end)| **end >= seqs.start) {
            ranges.remove(&start);
            seqs = seqs.start.min(start)..seqs.end.max(end);
        }
        ranges.insert(seqs.start, seqs.end);
        self.bytes += ENTRY_BYTES * 4;
        Ok(())
    }

    /// The widest range around `seq` in which no row with one of `tags` is missing.
    pub fn complete_around(&self, tags: &[u64], seq: u64) -> Option<Range<u64>> {
        let around = |tags: &[u64]| {
            let (start, end) = self.complete.get(tags)?.range(..=seq).next_back()?;
            (seq < *end).then_some(*start..*end)
        };
        [around(tags), around(&[])].into_iter().flatten().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
    }

    /// The oldest or newest among `seqs` with one of `tags`.
    pub fn first(&self, tags: &[u64], seqs: Range<u64>, newest: bool) -> Option<Rc<Stored>> {
        fn end<T>(mut items: impl DoubleEndedIterator<Item = T>, last: bool) -> Option<T> {
            if last { items.next_back() } else { items.next() }
        }
        if tags.is_empty() {
            return end(self.by_seq.range(seqs), newest).map(|(_, stored)| stored.clone());
        }
        let ends = tags.iter().filter_map(|tag| end(self.by_mark.range((*tag, seqs.start)..(*tag, seqs.end)), newest));
        let ends = ends.map(|(_, seq)| *seq);
        self.get(if newest { ends.max() } else { ends.min() }?)
    }
}
