//! Finding rows: in the cache where possible, and otherwise by asking the database for ever larger batches.

use std::collections::HashMap;
use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use super::encoding::{self, StoredRow, TagFilter};
use super::remote::{self, BlobKey, Query, Remote};
use super::state::RoomState;
use crate::model::error::{Error, Result};
use crate::model::record::{Record, id_hash};
use crate::store::{Row, Rows, Select};

const MAX_BATCH: u32 = 1024;
/// A search starts with a small range of `seq`s, so that recent matches come soon, and then widens it.
const FIRST_SEARCH_WINDOW: u64 = 1 << 11;
/// The range stops growing here, so that no statement runs for long.
const MAX_SEARCH_WINDOW: u64 = 1 << 18;
const FIRST_SEARCH_LIMIT: u32 = 64;

#[derive(Clone, Copy)]
pub struct Reader<'r> {
    pub remote: &'r dyn Remote,
    pub state: &'r RoomState,
}

impl<'r> Reader<'r> {
    /// The part of `seqs` in which this snapshot can have messages.
    fn existing(&self, seqs: &Range<u64>) -> Range<u64> {
        seqs.start.max(self.state.head.cleared_seq + 1)..seqs.end.min(self.state.head.last_seq + 1)
    }

    fn ask(&self, seqs: &Range<u64>, query: Query) -> Result<Vec<remote::Row>> {
        Ok(self.remote.select(self.state.known.at, &Query { start: seqs.start, end: seqs.end, ..query })?)
    }

    pub fn select(self, Select { seqs, all, none, newest_first, mut skip, expected }: Select) -> Rows<'r> {
        let all: Vec<_> = all.into_iter().map(TagFilter::from).collect();
        let none: Vec<_> = none.into_iter().map(TagFilter::from).collect();
        let mut left = self.existing(&seqs);
        let head = self.state.head;
        let has_no_gaps = u64::from(head.count) == head.last_seq - head.cleared_seq;
        if all.is_empty() && none.is_empty() && has_no_gaps {
            // Every `seq` is a matching message, so the skipped ones need not be read.
            if newest_first {
                left.end = left.end.saturating_sub(skip);
            } else {
                left.start = left.start.saturating_add(skip);
            }
            skip = 0;
        }
        let tags = all.iter().find(|filter| filter.is_indexed).map(|filter| filter.any_of.clone()).unwrap_or_default();
        let batch = skip.saturating_add(expected.into()).clamp(1, MAX_BATCH.into()) as u32;
        let mut cursor = Cursor { reader: self, tags, left, newest_first, batch };
        let mut next = move || -> Result<Option<Row>> {
            while let Some(stored) = cursor.next()? {
                if all.iter().all(|filter| stored.passes(filter)) && !none.iter().any(|filter| stored.passes(filter)) {
                    if skip == 0 {
                        return Ok(Some(stored.row));
                    }
                    skip -= 1;
                }
            }
            Ok(None)
        };
        Box::new(std::iter::from_fn(move || next().transpose()))
    }

    /// Gets a selected row from the cache, or from the database if the cache has been emptied since.
    pub fn stored(self, row: &Row) -> Result<Rc<StoredRow>> {
        if let Some(cached) = self.state.epoch_cache.rows.borrow().get(row.seq) {
            return Ok(cached);
        }
        let mut cursor =
            Cursor { reader: self, tags: Vec::new(), left: row.seq..row.seq + 1, newest_first: false, batch: 1 };
        cursor.next()?.ok_or_else(Error::stale)
    }

    pub fn with_record<T>(&self, stored: &StoredRow, read: impl FnOnce(Record) -> T) -> Result<T> {
        let seq = stored.row.seq;
        let fetched;
        let line = match &stored.line {
            Some(line) => line,
            None => {
                fetched = self.remote.blob(self.state.known.at, &BlobKey::Line(seq))?.ok_or_else(Error::stale)?;
                &fetched
            }
        };
        encoding::record(seq, line).map(read)
    }

    pub fn scan(
        &self,
        needles: &[String],
        seqs: &mut Range<u64>,
        visit: &mut dyn FnMut(&Row, Record) -> ControlFlow<()>,
    ) -> Result<()> {
        let needles: Vec<_> = needles.iter().map(|needle| encoding::fold_case(needle)).collect();
        let mut window = FIRST_SEARCH_WINDOW;
        let mut limit = FIRST_SEARCH_LIMIT;
        *seqs = self.existing(seqs);
        while !seqs.is_empty() {
            let asked = seqs.end.saturating_sub(window).max(seqs.start)..seqs.end;
            let rows = self.ask(&asked, Query { needles: needles.clone(), ..query(Vec::new(), true, limit) })?;
            let window_is_done = rows.len() < limit as usize;
            for row in rows {
                let stored = StoredRow::decode(row)?;
                let flow = self.with_record(&stored, |record| visit(&stored.row, record))?;
                seqs.end = stored.row.seq;
                if flow.is_break() {
                    return Ok(());
                }
            }
            if window_is_done {
                seqs.end = asked.start;
                window = MAX_SEARCH_WINDOW.min(window * 8);
            } else {
                limit = MAX_BATCH.min(limit * 4);
            }
        }
        Ok(())
    }

    pub fn seqs_of(&self, ids: &[&str]) -> Result<Vec<Option<u64>>> {
        let hashes: Vec<_> = ids.iter().map(|id| id_hash(id)).collect();
        let mut seqs = HashMap::new();
        for hashes in hashes.chunks(MAX_BATCH as usize) {
            let mut left = self.existing(&Select::EVERY_SEQ);
            while !left.is_empty() {
                let rows = self.ask(&left, query(hashes.into(), false, MAX_BATCH))?;
                left.start = rows.get(MAX_BATCH as usize - 1).map_or(left.end, |last| last.seq + 1);
                for row in rows {
                    let Row { id_hash, seq, .. } = StoredRow::decode(row)?.row;
                    seqs.insert(id_hash, seq);
                }
            }
        }
        Ok(hashes.iter().map(|hash| seqs.get(hash).copied()).collect())
    }
}

fn query(tags: Vec<u64>, newest_first: bool, limit: u32) -> Query {
    Query { start: 0, end: 0, tags, needles: Vec::new(), newest_first, limit }
}

/// Iterates over the rows that have one of `tags`, or over all rows if there are no tags.
struct Cursor<'r> {
    reader: Reader<'r>,
    tags: Vec<u64>,
    /// The `seq`s that have not been passed yet.
    left: Range<u64>,
    newest_first: bool,
    /// How many rows to ask the database for next time.
    batch: u32,
}

impl Cursor<'_> {
    fn next(&mut self) -> Result<Option<Rc<StoredRow>>> {
        let mut rows = self.reader.state.epoch_cache.rows.borrow_mut();
        while !self.left.is_empty() {
            let edge = if self.newest_first { self.left.end - 1 } else { self.left.start };
            let Some(complete) = rows.complete_around(&self.tags, edge) else {
                let found = self.reader.ask(&self.left, query(self.tags.clone(), self.newest_first, self.batch))?;
                // If the batch is full, the database may have more rows beyond its last one.
                let cut_off = found.get(self.batch as usize - 1).map(|last| last.seq);
                let complete = match cut_off {
                    Some(last) if self.newest_first => last..self.left.end,
                    Some(last) => self.left.start..last + 1,
                    None => self.left.clone(),
                };
                rows.add(&self.tags, complete, found)?;
                self.batch = MAX_BATCH.min(self.batch * 4);
                continue;
            };
            let stretch = complete.start.max(self.left.start)..complete.end.min(self.left.end);
            let found = rows.first(&self.tags, stretch.clone(), self.newest_first);
            let passed = found.as_ref().map_or(stretch, |stored| stored.row.seq..stored.row.seq + 1);
            self.left = if self.newest_first { self.left.start..passed.start } else { passed.end..self.left.end };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }
}
