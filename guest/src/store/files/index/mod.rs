//! The index of a room's log: derived, shared by all processes, and safe to delete.
//!
//! This file keeps it in step with the log.

pub mod entry;
mod file;
pub mod summary;

use std::ops::ControlFlow;

use entry::Entry;
use file::IndexFile;
use summary::{Summary, line_digest};

use crate::model::error::{Error, Result};
use crate::store::files::log::Log;
use crate::store::files::room::Room;

pub const INDEX_FILE: &str = ".index/messages.idx";
/// How much of the log is read between two saves, or two looks at the clock.
const STRIDE_BYTES: u64 = 2 << 20;
/// Whoever appended may also have edited. Up to this size, checking costs too little to skip.
const AUDIT_AFTER_APPEND_BYTES: u64 = 8 << 20;

/// What an instance remembers about an index.
#[derive(Default)]
pub struct Memory {
    /// What could not be written, as in a read-only directory.
    unsaved: Option<Box<(Summary, Vec<Entry>)>>,
    audit: Option<Audit>,
    distrust_file: bool,
}

impl Memory {
    pub fn distrusting() -> Self {
        Self { distrust_file: true, ..Self::default() }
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
    room: &'a Room<'a>,
    file: Option<IndexFile>,
    pub summary: Summary,
    /// The last entries, which `file` lacks.
    unsaved: Vec<Entry>,
}

impl<'a> Index<'a> {
    /// Opens the index before the log, so that it cannot be ahead of it.
    pub fn open<'l>(room: &'a Room<'a>, open_log: impl FnOnce() -> Result<Log<'l>>) -> Result<(Self, Log<'l>)> {
        let memory = room.cache.index.take();
        let stored = if memory.distrust_file { None } else { IndexFile::open(room.cx, &room.path(INDEX_FILE)) };
        let mut log = open_log()?;
        let mut index = match stored {
            Some((file, summary)) => Self { room, file: Some(file), summary, unsaved: Vec::new() },
            None => Self::empty(room, &log),
        };
        if let Some((summary, unsaved)) = memory.unsaved.map(|kept| *kept) {
            if summary.build == index.summary.build && summary.end_offset >= index.summary.end_offset {
                index = Self { summary, unsaved, ..index };
            } else if unsaved.len() == summary.count as usize {
                index = Self { room, file: None, summary, unsaved };
            }
        }
        if !index.agrees_with(&mut log, memory.audit)? {
            index = Self::empty(room, &log);
        }
        index.extend(&mut log)?;
        Ok((index, log))
    }

    fn empty(room: &'a Room<'a>, log: &Log) -> Self {
        Self { room, file: None, summary: Summary::empty(log, room.cx.disk.random()), unsaved: Vec::new() }
    }

    pub fn entry(&self, place: u32) -> Result<Entry> {
        match place.checked_sub(self.summary.count - self.unsaved.len() as u32) {
            Some(at) => self.unsaved.get(at as usize).copied().ok_or_else(Error::stale_index),
            None => self.file.as_ref().ok_or_else(Error::stale_index)?.entry(place),
        }
    }

    /// Whether the indexed part of the log is unchanged.
    fn agrees_with(&self, log: &mut Log, audit: Option<Audit>) -> Result<bool> {
        let summary = &self.summary;
        if (summary.generation, summary.cleared_seq) != (log.generation(), log.cleared_seq())
            || !log.reaches(summary.end())?
        {
            return Ok(false);
        }
        let audit = audit.filter(|audit| audit.build == summary.build && audit.offset <= summary.end_offset);
        let suspect = if audit.is_some() {
            true
        } else if summary.end_offset == 0 {
            false
        } else if log.stat.size == summary.size {
            log.stat.modified_ns != summary.modified_ns && !log.is_being_written(summary.end())?
        } else {
            summary.end_offset <= AUDIT_AFTER_APPEND_BYTES && !self.next_line_is_ours(log)?
        };
        if suspect { self.audit(log, audit) } else { Ok(true) }
    }

    /// If so, its writer checked the log before writing.
    fn next_line_is_ours(&self, log: &mut Log) -> Result<bool> {
        let mut ours = true;
        log.scan(self.summary.end_offset, |line| {
            ours = { self.summary }.add(line).1;
            ControlFlow::Break(())
        })?;
        Ok(ours)
    }

    /// Compares every indexed line with the digest, which is several times faster than indexing anew.
    fn audit(&self, log: &mut Log, resume: Option<Audit>) -> Result<bool> {
        let end = self.summary.end_offset;
        let mut audit = resume.unwrap_or(Audit { build: self.summary.build, offset: 0, digest: 0 });
        while audit.offset < end {
            let (from, stop) = (audit.offset, end.min(audit.offset + STRIDE_BYTES));
            log.scan(from, |line| {
                (audit.offset, audit.digest) = (line.end, audit.digest.wrapping_add(line_digest(line)));
                if line.end < stop { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
            if audit.offset == from {
                break;
            } else if audit.offset < end && self.room.cx.step_is_over() {
                self.room.cache.index.borrow_mut().audit = Some(audit);
                self.remember_unsaved();
                return Err(self.busy("checking", audit.offset, end));
            }
        }
        Ok((audit.offset, audit.digest) == (end, self.summary.digest))
    }

    /// Indexes the rest of the log.
    pub fn extend(&mut self, log: &mut Log) -> Result<()> {
        loop {
            let (from, stop) = (self.summary.end_offset, self.summary.end_offset + STRIDE_BYTES);
            let mut unterminated = None;
            log.scan(from, |line| {
                if line.terminated {
                    self.unsaved.extend(self.summary.add(line).0);
                } else {
                    let mut with_line = self.summary;
                    unterminated = Some((with_line.add(line).0, Box::new(with_line)));
                }
                if line.end < stop { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
            self.save(log, from)?;
            if let Some((entry, with_line)) = unterminated {
                // It may yet be continued, so it counts for this call only.
                self.remember_unsaved();
                self.unsaved.extend(entry);
                self.summary = *with_line;
                return Ok(());
            } else if self.summary.end_offset < stop {
                self.remember_unsaved();
                return Ok(());
            } else if self.room.cx.step_is_over() {
                self.remember_unsaved();
                return Err(self.busy("indexing", self.summary.end_offset, log.stat.size));
            }
        }
    }

    /// Failing to save only costs time and memory, so it is no error.
    fn save(&mut self, log: &Log, previous_end: u64) -> Result<()> {
        let summary = &mut self.summary;
        if summary.end_offset != previous_end {
            summary.end_fingerprint = log.end_at(summary.end_offset)?.fingerprint;
        } else if previous_end == 0 || (summary.size, summary.modified_ns) == (log.stat.size, log.stat.modified_ns) {
            return Ok(());
        }
        (summary.size, summary.modified_ns) = (log.stat.size, log.stat.modified_ns);
        if self.file.is_none() {
            self.file = IndexFile::create(self.room.cx, &self.room.path(INDEX_FILE)).ok();
        }
        if self.file.as_ref().is_some_and(|file| file.save(summary, &self.unsaved).is_ok()) {
            self.unsaved.clear();
        }
        Ok(())
    }

    fn remember_unsaved(&self) {
        let unsaved = (!self.unsaved.is_empty()).then(|| Box::new((self.summary, self.unsaved.clone())));
        self.room.cache.index.borrow_mut().unsaved = unsaved;
    }

    fn busy(&self, doing: &str, done: u64, total: u64) -> Error {
        Error::busy(format!("{doing} room '{}': {}%", self.room.name, done * 100 / total.max(1)))
    }
}
