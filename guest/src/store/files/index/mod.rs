//! The index of a room's log. It is derived from the log, shared by all processes, and safe to delete.
//!
//! This file opens the index and extends it as the log grows.

pub mod entry;
mod file;
pub mod summary;
mod verify;

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::ControlFlow;

use entry::{Entry, Posting, SPILLED, postings_checksum};
use file::IndexFile;
pub use file::discard;
use summary::{Summary, Tail, Totals};
use verify::Audit;

use super::checkpoints;
use super::log::{Folder, Log};
use crate::model::error::{Error, Result};

/// Long work reads this much of the log before it saves its progress and checks whether its time is up.
const STRIDE_BYTES: u64 = 1 << 20;

/// What is remembered about a room's index between calls.
#[derive(Default)]
pub struct IndexCache {
    /// The part of the index that could not be written, as in a read-only directory.
    unsaved: Option<(Summary, Tail)>,
    /// A comparison with the log that ran out of time, and that the next call continues.
    audit: Option<Audit>,
    ignores_file: bool,
}

impl IndexCache {
    /// A cache that makes the next call rebuild the index.
    pub fn ignoring_file() -> Self {
        Self { ignores_file: true, ..Self::default() }
    }

    /// Whether it holds the result of work that would otherwise have to be done again.
    pub fn has_unsaved_work(&self) -> bool {
        self.unsaved.is_some() || self.audit.is_some()
    }
}

pub struct Index<'a> {
    folder: Folder<'a>,
    cache: &'a RefCell<IndexCache>,
    file: Option<IndexFile<'a>>,
    pub summary: Summary,
    tail: Tail,
    is_saved: bool,
    /// A last line without a newline may still grow, so it is indexed for this snapshot only and never saved. This
    /// is the state from before that line was added.
    before_open_line: Option<(Summary, Tail)>,
}

impl<'a> Index<'a> {
    /// Opens the index and then the log, and brings the index up to date. In that order, the index cannot be ahead
    /// of the log. `clean_up` is called unless there is a stored index of the log's current generation.
    pub fn open<'l>(
        folder: Folder<'a>,
        cache: &'a RefCell<IndexCache>,
        open_log: impl FnOnce() -> Result<Log<'l>>,
        clean_up: impl FnOnce(&Log),
    ) -> Result<(Self, Log<'l>)> {
        let stored = if cache.borrow().ignores_file { None } else { IndexFile::open(folder.disk) };
        let mut log = open_log()?;
        let IndexCache { unsaved, audit, .. } = cache.take();
        let (mut file, stored) = stored.unzip();
        let (summary, tail, is_saved) = match (stored, unsaved) {
            // The unsaved part continues the stored index.
            (Some(stored), Some((ours, tail)))
                if ours.totals.build == stored.totals.build && ours.totals.end_offset >= stored.totals.end_offset =>
            {
                (ours, tail, false)
            }
            // The unsaved part is a whole index.
            (_, Some((ours, tail))) if tail.entries.len() == ours.totals.count as usize => {
                file = None;
                (ours, tail, false)
            }
            (Some(stored), _) => (stored, Tail::default(), true),
            (None, _) => (Summary::empty(&log, folder.runtime.random()), Tail::default(), true),
        };
        if file.is_none() || summary.totals.generation != log.generation() {
            // An index of another generation is of no use, and Windows can remove it only once it is closed.
            file = None;
            clean_up(&log);
        }
        let mut index = Self { folder, cache, file, summary, tail, is_saved, before_open_line: None };
        if !index.agrees_with(&mut log, audit)? {
            checkpoints::discard_all(folder.disk);
            index.file = None;
            index.tail = Tail::default();
            index.is_saved = true;
            index.summary = Summary::empty(&log, folder.runtime.random());
        }
        index.extend(&mut log)?;
        Ok((index, log))
    }

    pub fn totals(&self) -> &Totals {
        &self.summary.totals
    }

    pub fn is_all_saved(&self) -> bool {
        self.is_saved && self.before_open_line.is_none()
    }

    pub fn entry(&self, ordinal: u32) -> Result<Entry> {
        let entries_in_file = self.totals().count - self.tail.entries.len() as u32;
        match ordinal.checked_sub(entries_in_file) {
            Some(at) => self.tail.entries.get(at as usize).copied().ok_or_else(Error::stale),
            None => self.file.as_ref().ok_or_else(Error::stale)?.entry(ordinal),
        }
    }

    pub fn postings<'e>(&'e self, entry: &'e Entry) -> Result<Cow<'e, [Posting]>> {
        let [[SPILLED, checksum], [first, count]] = entry.to else {
            let used = entry.to.iter().filter(|[addressee, _]| *addressee != 0).count();
            return Ok(entry.to[..used].into());
        };
        let postings_in_file = self.totals().postings - self.tail.postings.len() as u32;
        let postings: Cow<_> = match first.checked_sub(postings_in_file) {
            Some(at) => {
                let from_first = self.tail.postings.get(at as usize..).ok_or_else(Error::stale)?;
                from_first.get(..count as usize).ok_or_else(Error::stale)?.into()
            }
            None => self.file.as_ref().ok_or_else(Error::stale)?.postings(first, count)?.into(),
        };
        if postings_checksum(&postings) == checksum { Ok(postings) } else { Err(Error::stale()) }
    }

    /// Indexes the rest of the log, and records the log's size and modification time as verified.
    pub fn extend(&mut self, log: &mut Log) -> Result<()> {
        self.drop_open_line();
        loop {
            let from = self.totals().end_offset;
            let stop = from + STRIDE_BYTES;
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
                let complete_lines = std::mem::replace(&mut self.summary, summary);
                self.before_open_line = Some((complete_lines, self.tail.clone()));
                self.tail.entries.extend(more.entries);
                self.tail.postings.extend(more.postings);
                return Ok(());
            }
            if self.totals().end_offset < stop {
                return Ok(());
            }
            if self.folder.runtime.step_is_over() {
                return Err(self.busy("indexing", self.totals().end_offset, log.stat.size));
            }
        }
    }

    fn drop_open_line(&mut self) {
        if let Some(before) = self.before_open_line.take() {
            (self.summary, self.tail) = before;
        }
    }

    /// Saves the index if it has changed. Failing to write it is not an error: the rest is then kept in memory.
    fn save(&mut self, log: &Log, previous_end: u64) -> Result<()> {
        let totals = &mut self.summary.totals;
        if totals.end_offset != previous_end {
            totals.end_fingerprint = log.end_at(totals.end_offset)?.fingerprint;
        } else if previous_end == 0 || (totals.size, totals.modified_ns) == (log.stat.size, log.stat.modified_ns) {
            return Ok(());
        }
        totals.size = log.stat.size;
        totals.modified_ns = log.stat.modified_ns;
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
