//! Editing a log while others write to it, as for a redaction or a pruning.
//!
//! The log is copied to a draft with the edits applied, and the draft then replaces the log.

use std::collections::BTreeSet;
use std::ops::Range;

use memchr::memmem;
use serde::Deserialize;

use super::History;
use crate::model::error::{Error, Result};
use crate::model::facts::{Facts, fact};
use crate::store::files::log::disk::{Access, File};
use crate::store::files::log::{CarriedOver, Content, Folder, Log};
use crate::store::files::{attachments, kept};
use crate::store::{Edit, Rewrite};

const CHUNK_BYTES: u64 = 1 << 20;
/// More than the key `"file"` takes together with a file's name, however that is escaped.
const MAX_REFERENCE_BYTES: usize = 2048;
/// The family of kept facts that lists the attachments to which no message refers after a rewrite. Storing the list
/// lets any process remove the files, in case the one that rewrote the log dies.
const DROPPED: &str = "dropped";

/// The new log as far as it has been written. After a lost race, only the messages added meanwhile are still to copy.
pub struct Draft<'a> {
    folder: Folder<'a>,
    path: String,
    /// How far the old log has been copied.
    read_to: u64,
    /// The size of the draft.
    written: u64,
    /// The end of what has been written, since a reference to an attachment may lie across two writes.
    last_bytes: Vec<u8>,
    /// The attachments that nothing in the draft refers to so far. This includes those that a killed sender left.
    unreferenced: BTreeSet<String>,
    /// The names of the files of kept facts, once they have been written.
    kept: Option<Vec<String>>,
}

impl Draft<'_> {
    fn write(&mut self, file: &(dyn File + 'static), bytes: &[u8]) -> std::io::Result<()> {
        file.write_fully(self.written, bytes)?;
        self.written += bytes.len() as u64;
        if self.unreferenced.is_empty() {
            return Ok(());
        }
        // The bytes are searched and not parsed, so that a damaged line keeps its attachment until it is repaired.
        const KEY: &str = "\"file\"";
        self.last_bytes.extend_from_slice(bytes);
        for at in memmem::find_iter(&self.last_bytes, KEY) {
            let Some(value) = self.last_bytes[at + KEY.len()..].trim_ascii_start().strip_prefix(b":") else { continue };
            if let Ok(name) = String::deserialize(&mut serde_json::Deserializer::from_slice(value)) {
                self.unreferenced.remove(&name);
            }
        }
        self.last_bytes.drain(..self.last_bytes.len().saturating_sub(MAX_REFERENCE_BYTES));
        Ok(())
    }

    /// Removes the files that were written for a rewrite which is known not to have taken effect.
    pub fn abandon(self) {
        kept::discard(self.folder, self.kept.as_deref().unwrap_or_default());
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        self.folder.disk.discard(&self.path);
    }
}

impl<'a> History<'a> {
    /// Writes a draft of the log as far as its last edit.
    pub fn begin_rewrite(&self, edits: &[Edit]) -> Result<Draft<'a>> {
        let mut draft = Draft {
            folder: self.folder,
            path: self.log.draft_name(),
            read_to: 0,
            written: 0,
            last_bytes: Vec::new(),
            unreferenced: attachments::list(self.folder)?,
            kept: None,
        };
        let file =
            self.folder.disk.open_in_dir(&draft.path, Access::Create).map_err(|error| self.cannot_draft(error))?;
        for edit in edits {
            let replaced = self.bytes_of(edit)?;
            self.copy_up_to(&mut draft, &*file, replaced.start)?;
            if let Some(line) = &edit.line {
                draft.write(&*file, line).map_err(|error| self.cannot_draft(error))?;
            }
            draft.read_to = replaced.end;
        }
        Ok(draft)
    }

    /// Copies the rest of the log, and puts the draft in its place. It is overtaken if the log grows meanwhile.
    pub fn finish_rewrite(&mut self, draft: &mut Draft, rewrite: &Rewrite) -> Result<()> {
        let end = self.totals().end();
        let file = self.folder.open(&draft.path, Access::Update).map_err(|error| self.cannot_draft(error))?;
        self.copy_up_to(draft, &*file, end.offset)?;
        file.sync().map_err(|error| self.cannot_draft(error))?;
        drop(file);

        if draft.kept.is_none() {
            draft.kept = Some(kept::write(&self.log, self.folder, rewrite.keep)?);
        }
        let dropped = Facts::from_iter(draft.unreferenced.iter().map(|file| fact(format!("{DROPPED}/{file}"), &true)));
        let mut kept = kept::write(&self.log, self.folder, &dropped)?;
        kept.extend(draft.kept.iter().flatten().cloned());
        let attachments_from = self.log.carried_over().attachments_from.or(Some(self.log.generation()));
        self.log.replace(end, Content::File(&draft.path), rewrite.cleared_seq, CarriedOver { kept, attachments_from })
    }

    /// The bytes of the log that an edit replaces. A removal takes the damaged lines among and after its messages with
    /// it, and those before them if it starts at 0.
    fn bytes_of(&self, edit: &Edit) -> Result<Range<u64>> {
        let ordinals = self.ordinals(&edit.seqs)?;
        let offset_of = |ordinal| -> Result<u64> {
            if ordinal < self.count() { Ok(self.entry(ordinal)?.offset) } else { Ok(self.totals().end_offset) }
        };
        let start = if edit.seqs.start == 0 { 0 } else { offset_of(ordinals.start)? };
        if edit.line.is_none() || ordinals.is_empty() {
            return Ok(start..offset_of(ordinals.end)?);
        }
        let last = self.entry(ordinals.end - 1)?;
        Ok(start..last.offset + u64::from(last.len))
    }

    fn copy_up_to(&self, draft: &mut Draft, file: &(dyn File + 'static), end: u64) -> Result<()> {
        while draft.read_to < end {
            let len = CHUNK_BYTES.min(end - draft.read_to);
            let bytes = self.log.read(draft.read_to, len as usize)?;
            draft.write(file, &bytes).map_err(|error| self.cannot_draft(error))?;
            draft.read_to += len;
        }
        Ok(())
    }

    /// If the log was replaced meanwhile, a sweep may have removed the draft.
    fn cannot_draft(&self, error: std::io::Error) -> Error {
        match self.log.is_replaced() {
            Ok(true) => Error::overtaken(),
            _ => Error::storage(format!("cannot write a new {}: {error}", self.log.path())),
        }
    }
}

/// The paths of the attachments whose messages were removed by the last clear or rewrite.
pub fn orphaned_attachments(log: &Log, folder: Folder) -> Result<Vec<String>> {
    let dropped = kept::read(log, folder, DROPPED).unwrap_or_default();
    let before = log.carried_over().attachments_from.unwrap_or(log.generation());
    attachments::orphans(folder, before, |file| dropped.contains_key(&format!("{DROPPED}/{file}")))
}
