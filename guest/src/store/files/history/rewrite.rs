//! Replacing some messages of a log, while others write to it.

use std::cell::RefCell;
use std::ops::{ControlFlow, Range};

use memchr::memmem;

use super::History;
use crate::model::error::{Error, Result};
use crate::model::facts::{Facts, fact};
use crate::model::json;
use crate::model::record::Record;
use crate::store::files::log::disk::Access;
use crate::store::files::log::{Content, Folder, Inheritance, Log};
use crate::store::files::{attachments, kept};

const CHUNK_BYTES: u64 = 1 << 20;
/// Kept like facts, so that whoever meets the new generation can remove these attachments.
const DROPPED: &str = "dropped";

/// The new log so far. It lasts through a call's runs, so that an overtaken one copies only what is new.
pub struct Draft<'a> {
    folder: Folder<'a>,
    copy: RefCell<Option<Copy>>,
}

struct Copy {
    /// The index's build, the bytes that are replaced, and what replaces them.
    edit: (u64, Range<u64>, Vec<u8>),
    path: String,
    read_to: u64,
    written: u64,
    dropped: Facts,
}

impl<'a> Draft<'a> {
    pub fn new(folder: Folder<'a>) -> Self {
        Self { folder, copy: RefCell::default() }
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        self.copy.get_mut().iter().for_each(|copy| self.folder.disk.discard(&copy.path));
    }
}

impl History<'_> {
    pub fn rewrite(&mut self, seqs: &Range<u64>, records: &[Record], keep: &Facts, draft: &Draft) -> Result<()> {
        let (places, end, disk) = (self.places(seqs)?, self.totals().end(), self.folder.disk);
        // Damaged lines before the first message go with it, and those after the last stay.
        let last = self.entry(places.end.checked_sub(1).ok_or_else(Error::stale)?)?;
        let start = if seqs.start == 0 { 0 } else { self.entry(places.start)?.offset };
        let edit = (
            self.totals().build,
            start..last.offset + u64::from(last.len),
            records.iter().flat_map(json::line).collect(),
        );
        let mut copy = draft.copy.borrow_mut();
        copy.take_if(|copy| copy.edit != edit).into_iter().for_each(|outdated| disk.discard(&outdated.path));
        let copy = match &mut *copy {
            Some(copy) => copy,
            none => {
                let (path, dropped) = (self.log.draft_name(), self.attachments_lost(&edit.1, records)?);
                disk.create_file(&path, b"", false)?;
                none.insert(Copy { edit, path, read_to: 0, written: 0, dropped })
            }
        };
        self.bring_up_to_date(copy, end.offset)?;

        let mut keep = keep.clone();
        keep.extend(copy.dropped.clone());
        let inheritance = Inheritance {
            kept: kept::write(&self.log, self.folder, &keep)?,
            attachments_from: self.log.inheritance().attachments_from.or(Some(self.log.generation())),
        };
        let before_first = records.first().and_then(|first| first.seq).map_or(last.seq, |seq| seq - 1);
        let cleared_seq = if places.start == 0 { before_first } else { self.log.cleared_seq() };
        self.log.replace(end, Content::File(&copy.path), cleared_seq, inheritance)
    }

    fn bring_up_to_date(&self, copy: &mut Copy, end: u64) -> Result<()> {
        let cannot_write = |error| match self.log.is_replaced() {
            Ok(true) => Error::overtaken(),
            _ => Error::storage(format!("cannot write a new {}: {error}", self.log.path())),
        };
        let file = self.folder.disk.open(&copy.path, Access::Update).map_err(cannot_write)?;
        let (_, replaced, replacement) = &copy.edit;
        while copy.read_to < end {
            let stop = if copy.read_to < replaced.start { replaced.start } else { end }.min(copy.read_to + CHUNK_BYTES);
            let (bytes, read_to) = match copy.read_to == replaced.start {
                true => (replacement.clone(), replaced.end),
                false => (self.log.read(copy.read_to, (stop - copy.read_to) as usize)?, stop),
            };
            file.write_fully(copy.written, &bytes).map_err(cannot_write)?;
            (copy.read_to, copy.written) = (read_to, copy.written + bytes.len() as u64);
        }
        file.sync().map_err(cannot_write)
    }

    fn attachments_lost(&mut self, replaced: &Range<u64>, records: &[Record]) -> Result<Facts> {
        let key = |record: &Record| Some(format!("{DROPPED}/{}", record.attachment.as_ref()?.file.as_ref()?));
        let (mut dropped, finder) = (Facts::new(), memmem::Finder::new("\"attachment\""));
        self.log.scan(replaced.start, |line| {
            let record = Record::parse(line.bytes.filter(|bytes| finder.find(bytes).is_some())).ok().flatten();
            dropped.extend(record.as_ref().and_then(key).map(|key| fact(key, &true)));
            if line.end < replaced.end { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        records.iter().filter_map(key).for_each(|key| _ = dropped.remove(&key));
        Ok(dropped)
    }
}

/// Removes the attachments that the last clear or rewrite left without a line.
pub fn discard_unnamed(log: &Log, folder: Folder) {
    let dropped = kept::read(log, folder, DROPPED).unwrap_or_default();
    let before = log.inheritance().attachments_from.unwrap_or(log.generation());
    attachments::discard(folder, before, |file| dropped.contains_key(&format!("{DROPPED}/{file}")));
}
