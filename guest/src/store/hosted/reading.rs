//! Finding rows: from those that were read before where possible, and else in growing batches.

use std::collections::HashMap;
use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use super::encoding::{self, Stored, Test};
use super::remote::{self, BlobKey, Query, Remote};
use super::state::Seen;
use crate::model::error::{Error, Result};
use crate::model::record::{Record, id_hash};
use crate::store::{Row, Rows, Select};

const MAX_BATCH: u32 = 1024;
/// A search asks about ever more `seq`s at once, so that recent matches come soon and no statement runs for long.
const SEARCH_WINDOWS: Range<u64> = 1 << 11..1 << 18;

#[derive(Clone, Copy)]
pub struct Reader<'r> {
    pub remote: &'r dyn Remote,
    pub seen: &'r Seen,
}

impl<'r> Reader<'r> {
    /// Those of them that this moment may have.
    fn existing(&self, seqs: &Range<u64>) -> Range<u64> {
        seqs.start.max(self.seen.head.cleared_seq + 1)..seqs.end.min(self.seen.head.last_seq + 1)
    }

    fn ask(&self, seqs: &Range<u64>, query: Query) -> Result<Vec<remote::Row>> {
        Ok(self.remote.select(self.seen.known.at, &Query { start: seqs.start, end: seqs.end, ..query })?)
    }

    pub fn select(self, Select { seqs, all, none, newest_first, mut skip, expected }: Select) -> Rows<'r> {
        let [all, none] = [all, none].map(|tags| Vec::from_iter(tags.into_iter().map(Test::from)));
        let (mut left, head) = (self.existing(&seqs), self.seen.head);
        let has_no_gaps = u64::from(head.count) == head.last_seq - head.cleared_seq;
        if all.is_empty() && none.is_empty() && has_no_gaps {
            left = match std::mem::take(&mut skip) {
                skip if newest_first => left.start..left.end.saturating_sub(skip),
                skip => left.start.saturating_add(skip)..left.end,
            };
        }
        let tags = all.iter().find(|test| test.is_indexed).map(|test| test.any_of.clone()).unwrap_or_default();
        let batch = skip.saturating_add(expected.into()).clamp(1, MAX_BATCH.into()) as u32;
        let mut cursor = Cursor { reader: self, tags, left, newest_first, batch };
        let mut next = move || -> Result<Option<Row>> {
            while let Some(stored) = cursor.next()? {
                if all.iter().all(|test| stored.passes(test)) && !none.iter().any(|test| stored.passes(test)) {
                    let Some(fewer) = skip.checked_sub(1) else { return Ok(Some(stored.row)) };
                    skip = fewer;
                }
            }
            Ok(None)
        };
        Box::new(std::iter::from_fn(move || next().transpose()))
    }

    /// It may have been forgotten since it was selected.
    pub fn stored(self, row: &Row) -> Result<Rc<Stored>> {
        let known = self.seen.lasting.rows.borrow().get(row.seq);
        let mut cursor =
            Cursor { reader: self, tags: Vec::new(), left: row.seq..row.seq + 1, newest_first: false, batch: 1 };
        known.map_or_else(|| cursor.next()?.ok_or_else(Error::stale), Ok)
    }

    pub fn with_record<T>(&self, stored: &Stored, read: impl FnOnce(Record) -> T) -> Result<T> {
        let seq = stored.row.seq;
        let fetched;
        let line = match &stored.line {
            Some(line) => line,
            None => {
                fetched = self.remote.blob(self.seen.known.at, &BlobKey::Line(seq))?.ok_or_else(Error::stale)?;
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
        let (needles, mut window) = (Vec::from_iter(needles.iter().map(|it| encoding::fold(it))), SEARCH_WINDOWS.start);
        let mut limit = 64;
        *seqs = self.existing(seqs);
        while !seqs.is_empty() {
            let asked = seqs.end.saturating_sub(window).max(seqs.start)..seqs.end;
            let rows = self.ask(&asked, Query { needles: needles.clone(), ..query(Vec::new(), true, limit) })?;
            let is_all = rows.len() < limit as usize;
            for row in rows {
                let stored = Stored::decode(row)?;
                let flow = self.with_record(&stored, |record| visit(&stored.row, record))?;
                seqs.end = stored.row.seq;
                if flow.is_break() {
                    return Ok(());
                }
            }
            match is_all {
                true => (seqs.end, window) = (asked.start, SEARCH_WINDOWS.end.min(window * 8)),
                false => limit = MAX_BATCH.min(limit * 4),
            }
        }
        Ok(())
    }

    pub fn seqs_of(&self, ids: &[&str]) -> Result<Vec<Option<u64>>> {
        let (hashes, mut seqs) = (Vec::from_iter(ids.iter().map(|id| id_hash(id))), HashMap::new());
        for hashes in hashes.chunks(MAX_BATCH as usize) {
            let mut left = self.existing(&Select::EVERY_SEQ);
            while !left.is_empty() {
                let rows = self.ask(&left, query(hashes.into(), false, MAX_BATCH))?;
                left.start = rows.get(MAX_BATCH as usize - 1).map_or(left.end, |last| last.seq + 1);
                for row in rows {
                    let Row { id_hash, seq, .. } = Stored::decode(row)?.row;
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

/// Goes through the rows that have one of some tags.
struct Cursor<'r> {
    reader: Reader<'r>,
    tags: Vec<u64>,
    left: Range<u64>,
    newest_first: bool,
    batch: u32,
}

impl Cursor<'_> {
    fn next(&mut self) -> Result<Option<Rc<Stored>>> {
        let mut rows = self.reader.seen.lasting.rows.borrow_mut();
        while !self.left.is_empty() {
            let edge = if self.newest_first { self.left.end - 1 } else { self.left.start };
            let Some(complete) = rows.complete_around(&self.tags, edge) else {
                let found = self.reader.ask(&self.left, query(self.tags.clone(), self.newest_first, self.batch))?;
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
