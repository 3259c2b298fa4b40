//! Replacing some messages of a log while others write to it, as for a redaction or a pruning.
//!
//! The log is copied to a draft with the change applied, and the draft then replaces the log.

use std::cell::RefCell;
use std::ops::{ControlFlow, Range};

use memchr::memmem;

use super::History;
use crate::model::error::{Error, Result};
use crate::model::facts::{Facts, fact};
use crate::model::json;
use crate::model::record::Record;
use crate::store::files::log::disk::Access;
use crate::store::files::log::{CarriedOver, Content, Folder, Log};
use crate::store::files::{attachments, kept};

const CHUNK_BYTES: u64 = 1 << 20;
/// The family of kept facts that lists the attachments which a rewrite has orphaned. Storing the list lets any
/// process remove the files, in case the one that rewrote the log dies.
const DROPPED: &str = "dropped";

/// The new log as far as it has been written. It lasts through all runs of a call, so a run that follows a lost
/// race copies only the messages that were added meanwhile.
pub struct RewriteDraft<'a> {
    folder: Folder<'a>,
    file: RefCell<Option<DraftFile>>,
}

/// A change to the bytes of a log.
#[derive(PartialEq)]
struct Edit {
    /// The build of the index from which the offsets were taken.
    build: u64,
    replaced: Range<u64>,
    replacement: Vec<u8>,
}

struct DraftFile {
    edit: Edit,
    path: String,
    /// How far the old log has been copied.
    read_to: u64,
    /// The size of the draft.
    written: u64,
    dropped: Facts,
}

impl<'a> RewriteDraft<'a> {
    pub fn new(folder: Folder<'a>) -> Self {
        Self { folder, file: RefCell::default() }
    }
}

impl Drop for RewriteDraft<'_> {
    fn drop(&mut self) {
        if let Some(file) = self.file.get_mut() {
            self.folder.disk.discard(&file.path);
        }
    }
}

impl History<'_> {
    pub fn rewrite(&mut self, seqs: &Range<u64>, records: &[Record], keep: &Facts, draft: &RewriteDraft) -> Result<()> {
        let ordinals = self.ordinals(seqs)?;
        let end = self.totals().end();
        let disk = self.folder.disk;
        // A range that starts at 0 also removes damaged lines before the first message. Those after the last
        // replaced message stay.
        let last = self.entry(ordinals.end.checked_sub(1).ok_or_else(Error::stale)?)?;
        let start = if seqs.start == 0 { 0 } else { self.entry(ordinals.start)?.offset };
        let edit = Edit {
            build: self.totals().build,
            replaced: start..last.offset + u64::from(last.len),
            replacement: records.iter().flat_map(json::line).collect(),
        };

        let mut earlier = draft.file.borrow_mut();
        if let Some(outdated) = earlier.take_if(|file| file.edit != edit) {
            disk.discard(&outdated.path);
        }
        let copy = match &mut *earlier {
            Some(file) => file,
            none => {
                let path = self.log.draft_name();
                let dropped = self.orphaned_attachments(&edit.replaced, records)?;
                disk.create_file(&path, b"", false)?;
                none.insert(DraftFile { edit, path, read_to: 0, written: 0, dropped })
            }
        };
        self.copy_up_to(copy, end.offset)?;

        let mut keep = keep.clone();
        keep.extend(copy.dropped.clone());
        let carried_over = CarriedOver {
            kept: kept::write(&self.log, self.folder, &keep)?,
            attachments_from: self.log.carried_over().attachments_from.or(Some(self.log.generation())),
        };
        let before_first = records.first().and_then(|first| first.seq).map_or(last.seq, |seq| seq - 1);
        let cleared_seq = if ordinals.start == 0 { before_first } else { self.log.cleared_seq() };
        self.log.replace(end, Content::File(&copy.path), cleared_seq, carried_over)
    }

    /// Continues the draft until it covers the log up to offset `end`, and flushes it.
    fn copy_up_to(&self, copy: &mut DraftFile, end: u64) -> Result<()> {
        // If the log was replaced meanwhile, a sweep may have removed the draft.
        let cannot_write = |error| match self.log.is_replaced() {
            Ok(true) => Error::overtaken(),
            _ => Error::storage(format!("cannot write a new {}: {error}", self.log.path())),
        };
        let file = self.folder.disk.open(&copy.path, Access::Update).map_err(cannot_write)?;
        let Edit { replaced, replacement, .. } = &copy.edit;
        while copy.read_to < end {
            let (bytes, read_to) = if copy.read_to == replaced.start {
                (replacement.clone(), replaced.end)
            } else {
                let boundary = if copy.read_to < replaced.start { replaced.start } else { end };
                let stop = boundary.min(copy.read_to + CHUNK_BYTES);
                (self.log.read(copy.read_to, (stop - copy.read_to) as usize)?, stop)
            };
            file.write_fully(copy.written, &bytes).map_err(cannot_write)?;
            copy.read_to = read_to;
            copy.written += bytes.len() as u64;
        }
        file.sync().map_err(cannot_write)
    }

    /// The attachments that the replaced lines refer to and `records` do not, as facts of the family [`DROPPED`].
    fn orphaned_attachments(&mut self, replaced: &Range<u64>, records: &[Record]) -> Result<Facts> {
        let key = |record: &Record| Some(format!("{DROPPED}/{}", record.attachment.as_ref()?.file.as_ref()?));
        let mut dropped = Facts::new();
        let finder = memmem::Finder::new("\"attachment\"");
        self.log.scan(replaced.start, |line| {
            let may_have_attachment = line.bytes.is_some_and(|bytes| finder.find(bytes).is_some());
            if may_have_attachment && let Ok(Some(record)) = Record::parse(line.bytes) {
                dropped.extend(key(&record).map(|key| fact(key, &true)));
            }
            if line.end < replaced.end { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        for still_used in records.iter().filter_map(key) {
            dropped.remove(&still_used);
        }
        Ok(dropped)
    }
}

/// Removes the attachments whose messages were removed by the last clear or rewrite.
pub fn discard_orphaned_attachments(log: &Log, folder: Folder) {
    let dropped = kept::read(log, folder, DROPPED).unwrap_or_default();
    let before = log.carried_over().attachments_from.unwrap_or(log.generation());
    attachments::discard(folder, before, |file| dropped.contains_key(&format!("{DROPPED}/{file}")));
}
