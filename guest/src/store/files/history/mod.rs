//! A room's messages at one moment: the log, seen through its index.

mod checkup;
mod lookup;
mod prefilter;
mod rewrite;
mod scan;
mod select;

use std::cell::{Cell, RefCell};

pub use rewrite::Draft;

use super::index::entry::Entry;
use super::index::summary::Totals;
use super::index::{self, Index, IndexCache};
use super::log::disk::Access;
use super::log::{Content, Folder, Inheritance, Layout, Log, LogCache, Window};
use super::{attachments, kept};
use crate::model::error::{Error, Result};
use crate::model::facts::Facts;
use crate::model::record::{MAX_LINE_BYTES, Record, id_hash};
use crate::store::{Damage, Head, Intent, Row};
use crate::types::DamagedLine;

pub static MESSAGES: Layout = Layout {
    name: "messages",
    log: "messages.jsonl",
    generation: ".state/messages.generation",
    right_of_way: ".pending/messages.turn",
};

#[derive(Default)]
pub struct HistoryCache {
    log: LogCache,
    pub index: RefCell<IndexCache>,
    ids: RefCell<lookup::KnownIds>,
    /// The place of the last message that was found by its id.
    last_found: Cell<u32>,
    /// What earlier generations left has been removed.
    tidied_generation: Cell<u64>,
}

pub struct History<'a> {
    folder: Folder<'a>,
    cache: &'a HistoryCache,
    pub log: Log<'a>,
    index: Index<'a>,
    window: RefCell<Window>,
}

impl<'a> History<'a> {
    pub fn open(folder: Folder<'a>, cache: &'a HistoryCache, intent: Intent) -> Result<Self> {
        let access = if intent == Intent::Write { Access::Update } else { Access::Read };
        // Whoever first meets a new generation does this, as the one who cleared the room may have died.
        let tidy = |log: &Log| {
            if cache.tidied_generation.replace(log.generation()) != log.generation() {
                rewrite::discard_unnamed(log, folder);
                kept::discard_others(log, folder);
                log.sweep_earlier_generations();
                index::discard(folder.disk);
            }
        };
        let (index, log) =
            Index::open(folder, &cache.index, || Log::open(folder, &MESSAGES, &cache.log, access), tidy)?;
        if intent == Intent::Read {
            log.finish_replacement(index.totals().end())?;
        }
        Ok(Self { folder, cache, log, index, window: RefCell::default() })
    }

    fn totals(&self) -> &Totals {
        self.index.totals()
    }

    fn count(&self) -> u32 {
        self.totals().count
    }

    fn entry(&self, place: u32) -> Result<Entry> {
        self.index.entry(place)
    }

    pub fn head(&self) -> Head {
        let &Totals { build: epoch, count, cleared_seq, .. } = self.totals();
        Head { epoch, count, bytes: self.log.stat.size, last_seq: self.totals().next_seq() - 1, cleared_seq }
    }

    pub fn read(&self, row: &Row, visit: &mut dyn FnMut(Record)) -> Result<()> {
        // Taken out, so that `visit` may read other records.
        let mut window = self.window.take();
        let result = match Record::parse(window.read(self.log.file()?, row.locator.1, row.bytes as usize)?) {
            Ok(Some(record)) if id_hash(&record.id) == row.id_hash => Ok(record),
            _ => Err(Error::stale()),
        };
        let result = result.map(visit);
        self.window.replace(window);
        result
    }

    pub fn damage(&self) -> Result<Option<Damage>> {
        let &Totals { damaged: count @ 1.., first_damaged_line: line, first_damaged_span: [start, end], .. } =
            self.totals()
        else {
            return Ok(None);
        };
        let bytes = (end - start <= MAX_LINE_BYTES as u64).then(|| self.log.read(start, (end - start) as usize));
        let reason = Record::parse(bytes.transpose()?.as_deref()).err().unwrap_or_default();
        Ok(Some(Damage { count, first: DamagedLine { line, reason }, source: self.log.path() }))
    }

    /// Stores all the records, which have their numbers.
    pub fn append(&mut self, records: &mut [Record], staged: &attachments::Staged) -> Result<()> {
        for attachment in records.iter_mut().filter_map(|record| record.attachment.as_mut()) {
            staged.store(attachment, self.log.generation())?;
        }
        let lines = records.iter().map(Record::line).collect::<Result<Vec<_>>>()?;
        let outcome = self.log.append(self.totals().end(), &lines);
        // A late helper changes only the log's time, which would otherwise pass for an edit. The write stands
        // whatever happens here, and the next call would catch up instead.
        if outcome.is_ok() || self.log.was_written.get() {
            let _ = self.log.look_again().and_then(|_| self.index.extend(&mut self.log));
        }
        outcome
    }

    pub fn clear(&mut self, keep: &Facts, last_seq: u64) -> Result<()> {
        let inheritance = Inheritance { kept: kept::write(&self.log, self.folder, keep)?, attachments_from: None };
        self.log.replace(self.totals().end(), Content::Bytes(b""), last_seq, inheritance)
    }
}
