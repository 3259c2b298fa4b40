//! The files of attachments.
//!
//! An attachment's file is written before the message that refers to it. Its name starts with the log's generation,
//! so a clear can remove the files of the cleared messages and leave those of a send that races with it.

use std::cell::{LazyCell, RefCell};
use std::collections::{BTreeSet, HashSet};

use super::log::Folder;
use crate::model::error::{Error, Result};
use crate::model::record::Attachment;

const DIR: &str = "attachments";

/// The files that one call has written and that no stored message refers to yet. Dropping this removes them.
pub struct StagedAttachments<'a> {
    folder: Folder<'a>,
    files: RefCell<Vec<String>>,
}

impl<'a> StagedAttachments<'a> {
    pub fn new(folder: Folder<'a>) -> Self {
        Self { folder, files: RefCell::default() }
    }

    /// Writes the text that an attachment carries, unless an earlier attempt did so in this generation.
    pub fn store(&self, attachment: &mut Attachment, generation: u64) -> Result<()> {
        let Folder { disk, runtime, name } = self.folder;
        let prefix = format!("{generation}-");
        if let Some(text) = &attachment.text
            && !attachment.file.as_ref().is_some_and(|file| file.starts_with(&prefix))
        {
            let file = format!("{prefix}{}.txt", runtime.new_id());
            let path = format!("{DIR}/{file}");
            disk.create_file(&path, text.as_bytes(), self.folder.syncs())
                .map_err(|error| Error::storage(format!("cannot write {name}/{path}: {error}")))?;
            if self.folder.syncs() {
                disk.sync_dir_entry(&path);
            }
            attachment.file = Some(file.clone());
            self.files.borrow_mut().push(file);
        }
        Ok(())
    }

    /// Keeps the files of these attachments, because their messages have been stored, or may have been.
    pub fn keep<'r>(&self, attachments: impl Iterator<Item = &'r Attachment>) {
        let named: HashSet<_> = attachments.filter_map(|attachment| attachment.file.as_ref()).collect();
        self.files.borrow_mut().retain(|file| !named.contains(file));
    }
}

impl Drop for StagedAttachments<'_> {
    fn drop(&mut self) {
        for file in self.files.get_mut() {
            self.folder.disk.discard(&format!("{DIR}/{file}"));
        }
    }
}

pub fn list(folder: Folder) -> Result<BTreeSet<String>> {
    Ok(folder.disk.list_if_present(DIR)?.into_iter().collect())
}

/// The paths of the files of all generations below `before`, and of any other file for which `is_dropped` is true.
pub fn orphans(folder: Folder, before: u64, is_dropped: impl Fn(&str) -> bool) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for file in folder.disk.list_if_present(DIR)? {
        let generation = file.split_once('-').and_then(|(prefix, _)| prefix.parse().ok());
        if generation.is_some_and(|of: u64| of < before) || is_dropped(&file) {
            paths.push(format!("{DIR}/{file}"));
        }
    }
    Ok(paths)
}

/// The name of an attachment's file. Another program may have written the message, so a path is not followed.
pub fn file_of(attachment: &Attachment) -> Option<&str> {
    attachment.file.as_deref().filter(|file| !file.contains(['/', '\\']))
}

pub fn load(folder: Folder, attachment: &Attachment) -> Result<Option<String>> {
    file_of(attachment).map_or(Ok(None), |file| read(folder, file))
}

pub fn read(folder: Folder, file: &str) -> Result<Option<String>> {
    Ok(folder.disk.read_file(&format!("{DIR}/{file}"))?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}

/// The size and the modification time of each file, or zeros for one that cannot be found.
pub fn stamps<'f>(folder: Folder, files: impl Iterator<Item = &'f str>) -> Vec<[u64; 2]> {
    let dir = LazyCell::new(|| folder.disk.open_dir(DIR).ok());
    let stamp = |file| {
        let stat = dir.as_ref().and_then(|dir| dir.stat(file).ok()).unwrap_or_default();
        [stat.size, stat.modified_ns]
    };
    files.map(stamp).collect()
}
