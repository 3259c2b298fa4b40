//! The files of attachments.
//!
//! One is written before the line that names it. Its name starts with the log's generation, so that a clear
//! removes the files of what it cleared and none of a racing send.

use std::cell::RefCell;

use super::log::Folder;
use crate::model::error::{Error, Result};
use crate::model::record::Attachment;

const DIR: &str = "attachments";

/// The files that one call has written and no line names yet. They go when this does.
pub struct Staged<'a> {
    folder: Folder<'a>,
    files: RefCell<Vec<String>>,
}

impl<'a> Staged<'a> {
    pub fn new(folder: Folder<'a>) -> Self {
        Self { folder, files: RefCell::default() }
    }

    /// Writes the text that an attachment carries, unless an earlier attempt did so in this generation.
    pub fn store(&self, attachment: &mut Attachment, generation: u64) -> Result<()> {
        let (Folder { disk, runtime, name }, prefix) = (self.folder, format!("{generation}-"));
        if let Some(text) = &attachment.text
            && !attachment.file.as_ref().is_some_and(|file| file.starts_with(&prefix))
        {
            let file = format!("{prefix}{}.txt", runtime.new_id());
            let path = format!("{DIR}/{file}");
            disk.create_file(&path, text.as_bytes(), self.folder.syncs())
                .map_err(|error| Error::storage(format!("cannot write {name}/{path}: {error}")))?;
            if self.folder.syncs() {
                disk.sync_name(&path);
            }
            self.files.borrow_mut().push(attachment.file.insert(file).clone());
        }
        Ok(())
    }

    /// Spares the files that a line names, or may come to.
    pub fn keep<'r>(&self, attachments: impl Iterator<Item = &'r Attachment>) {
        let named: std::collections::HashSet<_> =
            attachments.filter_map(|attachment| attachment.file.as_ref()).collect();
        self.files.borrow_mut().retain(|file| !named.contains(file));
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        self.files.get_mut().iter().for_each(|file| self.folder.disk.discard(&format!("{DIR}/{file}")));
    }
}

/// Removes those of before a generation, and any others that `is_dropped`.
pub fn discard(folder: Folder, before: u64, is_dropped: impl Fn(&str) -> bool) {
    for file in folder.disk.list(DIR).unwrap_or_default() {
        let generation = file.split_once('-').and_then(|(prefix, _)| prefix.parse().ok());
        if generation.is_some_and(|of: u64| of < before) || is_dropped(&file) {
            folder.disk.discard(&format!("{DIR}/{file}"));
        }
    }
}

/// Another program may have written the line, so it cannot name a path.
pub fn load(folder: Folder, attachment: &Attachment) -> Result<Option<String>> {
    let Some(file) = attachment.file.as_ref().filter(|file| !file.contains(['/', '\\'])) else { return Ok(None) };
    Ok(folder.disk.read_file(&format!("{DIR}/{file}"))?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}
