//! A snapshot of a room's messages: the log, read through its index.
//!
//! A message's *ordinal* is its position in the index, counted from 0. Unlike `seq`s, ordinals have no gaps.

mod candidates;
mod checkup;
mod chunks;
mod filtering;
mod lookup;
mod prefilter;
mod rewrite;
mod scan;
mod select;

use std::cell::{Cell, RefCell};

use super::index::entry::Entry;
use super::index::summary::Totals;
use super::index::{self, Index, IndexCache};
use super::log::disk::Access;
use super::log::{CarriedOver, Content, Folder, Log, LogCache, LogPaths, ReadBuffer};
use super::{attachments, checkpoints, filter, kept};
use crate::model::error::{Error, Result};
use crate::model::facts::Facts;
use crate::model::record::{MAX_LINE_BYTES, Record, id_hash};
use crate::store::{Damage, Head, Intent, Row};
use crate::types::DamagedLine;

pub static MESSAGES: LogPaths = LogPaths {
    name: "messages",
    log: "messages.jsonl",
    generation: ".state/messages.generation",
    priority_file: ".pending/messages.turn",
};

/// What is remembered about a room's messages between calls.
#[derive(Default)]
pub struct HistoryCache {
    log: LogCache,
    pub index: RefCell<IndexCache>,
    filters: filtering::FilterCache,
    ids: RefCell<lookup::KnownIds>,
    /// The ordinal of the last message that was found by its id.
    last_found: Cell<u32>,
    /// The generation for which this instance has already removed the files that earlier ones left.
    cleaned_generation: Cell<u64>,
}

pub struct History<'a> {
    folder: Folder<'a>,
    cache: &'a HistoryCache,
    pub log: Log<'a>,
    index: Index<'a>,
    buffer: RefCell<ReadBuffer>,
}

impl<'a> History<'a> {
    pub fn open(folder: Folder<'a>, cache: &'a HistoryCache, intent: Intent) -> Result<Self> {
        let access = if intent == Intent::Write { Access::Update } else { Access::Read };
        // Every process that meets a new generation cleans up, because the one that started it may have died.
        let clean_up = |log: &Log| {
            if cache.cleaned_generation.replace(log.generation()) != log.generation() {
                for paths in [rewrite::orphaned_attachments(log, folder), kept::outdated(log, folder)] {
                    paths.unwrap_or_default().iter().for_each(|path| folder.disk.discard(path));
                }
                log.sweep_earlier_generations();
                index::discard(folder.disk);
            }
        };
        let (index, log) =
            Index::open(folder, &cache.index, || Log::open(folder, &MESSAGES, &cache.log, access), clean_up)?;
        if intent == Intent::Read {
            log.finish_replacement(index.totals().end())?;
        }
        Ok(Self { folder, cache, log, index, buffer: RefCell::default() })
    }

    /// Fails unless every file that only earlier generations needed is gone. Opening the log only tries to remove them.
    pub fn erase_remains(folder: Folder, cache: &HistoryCache) -> Result<()> {
        let log = Log::open(folder, &MESSAGES, &cache.log, Access::Read)?;
        let filters = filter::outdated(folder, log.generation());
        for paths in [rewrite::orphaned_attachments(&log, folder)?, kept::outdated(&log, folder)?, filters] {
            paths.iter().try_for_each(|path| folder.erase(path))?;
        }
        checkpoints::erase_outdated(&log, folder)?;
        log.erase_earlier_generations()
    }

    /// Whether the stored index covers this snapshot, so that other processes would notice an edit to any of its lines.
    pub fn is_indexed_on_disk(&self) -> bool {
        self.index.is_all_saved()
    }

    fn totals(&self) -> &Totals {
        self.index.totals()
    }

    fn count(&self) -> u32 {
        self.totals().count
    }

    fn entry(&self, ordinal: u32) -> Result<Entry> {
        self.index.entry(ordinal)
    }

    pub fn head(&self) -> Head {
        let &Totals { build: epoch, generation: rewrites, count, cleared_seq, .. } = self.totals();
        Head { epoch, rewrites, count, bytes: self.log.stat.size, last_seq: self.totals().next_seq() - 1, cleared_seq }
    }

    pub fn read(&self, row: &Row, visit: &mut dyn FnMut(Record)) -> Result<()> {
        // The buffer is taken out of its cell, so that `visit` may read other records.
        let mut buffer = self.buffer.take();
        let (_, offset) = row.locator;
        let line = buffer.read(self.log.file()?, offset, row.bytes as usize)?;
        let result = match Record::parse(line) {
            Ok(Some(record)) if id_hash(&record.id) == row.id_hash => {
                visit(record);
                Ok(())
            }
            _ => Err(Error::stale()),
        };
        self.buffer.replace(buffer);
        result
    }

    pub fn damage(&self) -> Result<Option<Damage>> {
        let totals = self.totals();
        if totals.damaged == 0 {
            return Ok(None);
        }
        let [start, end] = totals.first_damaged_span;
        let len = end - start;
        let bytes = if len <= MAX_LINE_BYTES as u64 { Some(self.log.read(start, len as usize)?) } else { None };
        let reason = Record::parse(bytes.as_deref()).err().unwrap_or_default();
        let first = DamagedLine { line: totals.first_damaged_line, reason };
        Ok(Some(Damage { count: totals.damaged, first, source: self.log.path() }))
    }

    /// Stores all the records or none. They must already have their `seq`s.
    pub fn append(&mut self, records: &mut [Record], staged: &attachments::StagedAttachments) -> Result<()> {
        for attachment in records.iter_mut().filter_map(|record| record.attachment.as_mut()) {
            staged.store(attachment, self.log.generation())?;
        }
        let lines = records.iter().map(Record::line).collect::<Result<Vec<_>>>()?;
        let outcome = self.log.append(self.totals().end(), &lines);
        // The index is updated even if we only finished another's write. If we were late in doing so, we changed
        // nothing but the log's modification time, which the next reader would take for an edit by hand. A failure
        // here is ignored, because the write stands and the next call updates the index instead.
        if outcome.is_ok() || self.log.was_written.get() {
            let _ = self.log.refresh_stat().and_then(|_| self.index.extend(&mut self.log));
        }
        outcome
    }

    pub fn clear(&mut self, keep: &Facts, last_seq: u64) -> Result<()> {
        let carried_over = CarriedOver { kept: kept::write(&self.log, self.folder, keep)?, attachments_from: None };
        self.log.replace(self.totals().end(), Content::Bytes(b""), last_seq, carried_over)
    }
}
