//! An open log: one generation of one file.

use std::cell::{Cell, RefCell};

use xxhash_rust::xxh3::xxh3_64;

use super::Folder;
use super::disk::{Access, File, Stat, found};
use super::generation::{Generation, Inheritance};
use crate::model::error::{Error, Result};

const FINGERPRINT_BYTES: u64 = 4096;

pub(super) const PENDING: &str = ".pending";

/// Where a log and its helper files are, in a room's directory.
pub struct Layout {
    /// Starts the names of its slots.
    pub name: &'static str,
    pub log: &'static str,
    pub generation: &'static str,
    pub right_of_way: &'static str,
}

pub(super) fn pending(file: &str) -> String {
    [PENDING, "/", file].concat()
}

#[derive(Default)]
pub struct LogCache {
    generation: RefCell<Generation>,
    pub(super) writes: Cell<u32>,
    /// Whether this generation's name is known to be on the disk.
    pub(super) is_name_flushed: Cell<bool>,
}

/// A place between two writes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct End {
    pub offset: u64,
    /// Of the bytes just before `offset`: another program may have put other bytes there.
    pub fingerprint: u64,
}

pub struct Log<'a> {
    pub(super) folder: Folder<'a>,
    pub(super) layout: &'static Layout,
    pub(super) cache: &'a LogCache,
    pub(super) access: Access,
    pub(super) generation: Generation,
    pub(super) file: Option<Box<dyn File>>,
    /// Another program left the last line without a newline.
    pub(super) unterminated: bool,
    /// Whether we have written to it, for ourselves or for another.
    pub was_written: Cell<bool>,
    /// As of the last look. Nothing beyond `size` is read.
    pub stat: Stat,
}

impl<'a> Log<'a> {
    /// A missing file is an empty log. `access` is to read or to update.
    pub fn open(folder: Folder<'a>, layout: &'static Layout, cache: &'a LogCache, access: Access) -> Result<Self> {
        let cannot_open = |error| Error::storage(format!("cannot open {}/{}: {error}", folder.name, layout.log));
        loop {
            let file = found(folder.disk.open(layout.log, access)).map_err(cannot_open)?;
            // Installed before the file was opened and still current after: the file is of this generation.
            let generation = Generation::read(folder.disk, layout)?;
            if generation == *cache.generation.borrow() {
                let (unterminated, was_written, stat) = Default::default();
                let mut log = Self { folder, layout, cache, access, generation, file, unterminated, was_written, stat };
                log.look_again()?;
                return Ok(log);
            }
            generation.install(folder.disk, layout)?;
            cache.generation.replace(generation);
            cache.is_name_flushed.set(false);
        }
    }

    pub fn path(&self) -> String {
        [self.folder.name, "/", self.layout.log].concat()
    }

    pub fn generation(&self) -> u64 {
        self.generation.number
    }

    pub fn inheritance(&self) -> &Inheritance {
        &self.generation.inheritance
    }

    pub fn is_replaced(&self) -> Result<bool> {
        Ok(Generation::read(self.folder.disk, self.layout)? != self.generation)
    }

    /// The highest `seq` that was cleared away.
    pub fn cleared_seq(&self) -> u64 {
        self.generation.last_seq
    }

    /// Updates `stat`, and tells whether the size has changed.
    pub fn look_again(&mut self) -> Result<bool> {
        let before = self.stat.size;
        if let Some(file) = &self.file {
            self.stat = file.stat()?;
        }
        Ok(self.stat.size != before)
    }

    pub fn file(&self) -> Result<&(dyn File + 'static)> {
        self.file.as_deref().ok_or_else(Error::stale)
    }

    pub fn read(&self, offset: u64, len: usize) -> Result<Vec<u8>> {
        let Some(file) = &self.file else { return Ok(Vec::new()) };
        file.read_fully(offset, len).map_err(|error| Error::storage(format!("cannot read {}: {error}", self.path())))
    }

    pub fn end_at(&self, offset: u64) -> Result<End> {
        let len = offset.min(FINGERPRINT_BYTES);
        let fingerprint = if len == 0 { 0 } else { xxh3_64(&self.read(offset - len, len as usize)?) };
        Ok(End { offset, fingerprint })
    }

    /// Whether the log still has what it had before `end`, as far as a glance can tell.
    pub fn reaches(&self, end: End) -> Result<bool> {
        Ok(end.offset <= self.stat.size && self.end_at(end.offset)? == end)
    }
}
