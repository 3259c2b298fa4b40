//! The index of a room's log: derived, shared by all processes, and safe to delete.
//!
//! This file keeps it in step with the log.

pub mod entry;
mod file;
pub mod summary;

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::ControlFlow;

use entry::{Entry, MANY, Posting, postings_checksum};
use file::IndexFile;
pub use file::discard;
use summary::{Summary, Tail, Totals, line_digest};

use super::log::{Folder, Log};
use crate::model::error::{Error, Result};
use crate::model::record::Record;

/// How much of the log is read between two saves, or two looks at the clock.
const STRIDE_BYTES: u64 = 1 << 20;
/// Whoever appended may also have edited. Up to this size, checking costs too little to skip.
const AUDIT_AFTER_APPEND_BYTES: u64 = 8 << 20;

#[derive(Default)]
pub struct IndexCache {
    /// What could not be written, as in a read-only directory.
    unsaved: Option<(Summary, Tail)>,
    audit: Option<Audit>,
    distrusts_file: bool,
}

impl IndexCache {
    pub fn distrusting() -> Self {
        Self { distrusts_file: true, ..Self::default() }
    }

    /// Whether it holds the result of work that would otherwise have to be done again.
    pub fn holds_progress(&self) -> bool {
        self.unsaved.is_some() || self.audit.is_some()
    }
}

/// How far the log has been compared with the digest of one build.
#[derive(Clone, Copy)]
struct Audit {
    build: u64,
    offset: u64,
    digest: u64,
}

pub struct Index<'a> {
    folder: Folder<'a>,
    cache: &'a RefCell<IndexCache>,
    file: Option<IndexFile<'a>>,
    pub summary: Summary,
    tail: Tail,
    is_saved: bool,
    /// The state before a last line that may yet be continued, and so counts for this moment only.
    before_open_line: Option<(Summary, Tail)>,
}

impl<'a> Index<'a> {
    /// Opens the index before the log, so that it cannot be ahead of it. `tidy` is called if what it finds is not
    /// known to be of the log's generation.
    pub fn open<'l>(
        folder: Folder<'a>,
        cache: &'a RefCell<IndexCache>,
        open_log: impl FnOnce() -> Result<Log<'l>>,
        tidy: impl FnOnce(&Log),
    ) -> Result<(Self, Log<'l>)> {
        let stored = if cache.borrow().distrusts_file { None } else { IndexFile::open(folder.disk) };
        let mut log = open_log()?;
        let IndexCache { unsaved, audit, .. } = cache.take();
        let (mut file, stored) = stored.unzip();
        let (summary, tail, is_saved) = match (stored, unsaved) {
            (Some(stored), Some((ours, tail)))
                if ours.totals.build == stored.totals.build && ours.totals.end_offset >= stored.totals.end_offset =>
            {
                (ours, tail, false)
            }
            (_, Some((ours, tail))) if tail.entries.len() == ours.totals.count as usize => {
                file = None;
                (ours, tail, false)
            }
            (stored, _) => {
                (stored.unwrap_or_else(|| Summary::empty(&log, folder.runtime.random())), Tail::default(), true)
            }
        };
        if file.is_none() || summary.totals.generation != log.generation() {
            tidy(&log);
        }
        let mut index = Self { folder, cache, file, summary, tail, is_saved, before_open_line: None };
        if !index.agrees_with(&mut log, audit)? {
            (index.file, index.tail, index.is_saved) = (None, Tail::default(), true);
            index.summary = Summary::empty(&log, folder.runtime.random());
        }
        index.extend(&mut log)?;
        Ok((index, log))
    }

    pub fn totals(&self) -> &Totals {
        &self.summary.totals
    }

    pub fn entry(&self, place: u32) -> Result<Entry> {
        match place.checked_sub(self.totals().count - self.tail.entries.len() as u32) {
            Some(at) => self.tail.entries.get(at as usize).copied().ok_or_else(Error::stale),
            None => self.file.as_ref().ok_or_else(Error::stale)?.entry(place),
        }
    }

    pub fn postings<'e>(&'e self, entry: &'e Entry) -> Result<Cow<'e, [Posting]>> {
        let [[MANY, checksum], [first, count]] = entry.to else {
            return Ok(entry.to[..entry.to.iter().filter(|posting| posting[0] != 0).count()].into());
        };
        let postings: Cow<_> = match first.checked_sub(self.totals().postings - self.tail.postings.len() as u32) {
            Some(at) => self
                .tail
                .postings
                .get(at as usize..)
                .and_then(|rest| rest.get(..count as usize))
                .ok_or_else(Error::stale)?
                .into(),
            None => self.file.as_ref().ok_or_else(Error::stale)?.postings(first, count)?.into(),
        };
        if postings_checksum(&postings) == checksum { Ok(postings) } else { Err(Error::stale()) }
    }

    /// Whether the indexed part of the log is unchanged.
    fn agrees_with(&self, log: &mut Log, audit: Option<Audit>) -> Result<bool> {
        let totals = self.totals();
        if (totals.generation, totals.cleared_seq) != (log.generation(), log.cleared_seq())
            || !log.reaches(totals.end())?
        {
            return Ok(false);
        }
        let audit = audit.filter(|audit| audit.build == totals.build && audit.offset <= totals.end_offset);
        let suspect = if audit.is_some() {
            true
        } else if totals.end_offset == 0 {
            false
        } else if log.stat.size == totals.size {
            log.stat.modified_ns != totals.modified_ns && !log.is_being_written(totals.end())?
        } else {
            totals.end_offset <= AUDIT_AFTER_APPEND_BYTES && !self.next_line_is_ours(log)?
        };
        if suspect { self.audit(log, audit) } else { Ok(true) }
    }

    /// If so, its writer checked the log before writing.
    fn next_line_is_ours(&self, log: &mut Log) -> Result<bool> {
        let mut ours = true;
        log.scan(self.totals().end_offset, |line| {
            ours = Record::parse(line.bytes).ok().flatten().and_then(|record| record.seq)
                == Some(self.totals().next_seq());
            ControlFlow::Break(())
        })?;
        Ok(ours)
    }

    /// Compares every indexed line with the digest, which is several times faster than indexing anew.
    fn audit(&self, log: &mut Log, resume: Option<Audit>) -> Result<bool> {
        let end = self.totals().end_offset;
        let mut audit = resume.unwrap_or(Audit { build: self.totals().build, offset: 0, digest: 0 });
        while audit.offset < end {
            let (from, stop) = (audit.offset, end.min(audit.offset + STRIDE_BYTES));
            log.scan(from, |line| {
                (audit.offset, audit.digest) = (line.end, audit.digest.wrapping_add(line_digest(line)));
                if line.end < stop { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
            if audit.offset == from {
                break;
            } else if audit.offset < end && self.folder.runtime.step_is_over() {
                self.cache.borrow_mut().audit = Some(audit);
                return Err(self.busy("checking", audit.offset, end));
            }
        }
        Ok((audit.offset, audit.digest) == (end, self.totals().digest))
    }

    /// Indexes the rest of the log, and notes the log's time as one that needs no audit.
    pub fn extend(&mut self, log: &mut Log) -> Result<()> {
        self.drop_open_line();
        loop {
            let (from, stop) = (self.totals().end_offset, self.totals().end_offset + STRIDE_BYTES);
            let mut with_open_line = None;
            log.scan(from, |line| {
                if line.terminated {
                    self.summary.add(line, &mut self.tail);
                } else {
                    let (summary, tail) = with_open_line.insert((self.summary.clone(), Tail::default()));
                    summary.add(line, tail);
                }
                if line.end < stop { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
            self.save(log, from)?;
            if let Some((summary, more)) = with_open_line {
                self.before_open_line = Some((std::mem::replace(&mut self.summary, summary), self.tail.clone()));
                self.tail.entries.extend(more.entries);
                self.tail.postings.extend(more.postings);
                return Ok(());
            } else if self.totals().end_offset < stop {
                return Ok(());
            } else if self.folder.runtime.step_is_over() {
                return Err(self.busy("indexing", self.totals().end_offset, log.stat.size));
            }
        }
    }

    fn drop_open_line(&mut self) {
        if let Some(before) = self.before_open_line.take() {
            (self.summary, self.tail) = before;
        }
    }

    /// Failing to save only costs time and memory, so it is no error.
    fn save(&mut self, log: &Log, previous_end: u64) -> Result<()> {
        let totals = &mut self.summary.totals;
        if totals.end_offset != previous_end {
            totals.end_fingerprint = log.end_at(totals.end_offset)?.fingerprint;
        } else if previous_end == 0 || (totals.size, totals.modified_ns) == (log.stat.size, log.stat.modified_ns) {
            return Ok(());
        }
        (totals.size, totals.modified_ns) = (log.stat.size, log.stat.modified_ns);
        if self.file.is_none() && !log.stat.is_unlinked {
            self.file = IndexFile::create(self.folder.disk, totals.build).ok();
        }
        self.is_saved = self.file.as_ref().is_some_and(|file| file.save(&self.summary, &self.tail).is_ok());
        if self.is_saved {
            self.tail = Tail::default();
        }
        Ok(())
    }

    fn busy(&self, doing: &str, done: u64, total: u64) -> Error {
        Error::busy(format!("{doing} room '{}': {}%", self.folder.name, done * 100 / total.max(1)))
    }
}

impl Drop for Index<'_> {
    fn drop(&mut self) {
        if !self.is_saved {
            self.drop_open_line();
            self.cache.borrow_mut().unsaved = Some((self.summary.clone(), std::mem::take(&mut self.tail)));
        }
    }
}
