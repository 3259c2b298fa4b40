//! Opening and reading a log. A log starts a new *generation* each time that its file is replaced, as by a clear.

use std::cell::{Cell, RefCell};

use xxhash_rust::xxh3::xxh3_64;

use super::Folder;
use super::disk::{Access, File, Stat, found};
use super::generation::{CarriedOver, Generation};
use crate::model::error::{Error, Result};

/// How many bytes before an offset are hashed to notice that another program has changed the log.
const FINGERPRINT_BYTES: u64 = 4096;

/// The directory of a room that holds slots and staged files.
pub(super) const PENDING: &str = ".pending";

/// Where a log and its helper files are, in a room's directory.
pub struct LogPaths {
    /// The prefix of the names of this log's slots and staged files.
    pub name: &'static str,
    pub log: &'static str,
    pub generation: &'static str,
    /// Exists while a writer asks the others to hold back; see [`super::WriteRetry`].
    pub priority_file: &'static str,
}

pub(super) fn pending(file: &str) -> String {
    [PENDING, "/", file].concat()
}

/// What is remembered about a log between calls.
#[derive(Default)]
pub struct LogCache {
    generation: RefCell<Generation>,
    /// Counts writes, so that leftover files are swept only now and then.
    pub(super) writes: Cell<u32>,
    /// Whether the directory entry of this generation's file is known to have been flushed.
    pub(super) is_name_flushed: Cell<bool>,
}

/// Where a log ended when it was read. This is always a boundary between two writes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LogEnd {
    pub offset: u64,
    /// A hash of the bytes just before `offset`, which shows whether another program has changed them.
    pub fingerprint: u64,
}

pub struct Log<'a> {
    pub(super) folder: Folder<'a>,
    pub(super) paths: &'static LogPaths,
    pub(super) cache: &'a LogCache,
    pub(super) access: Access,
    pub(super) generation: Generation,
    pub(super) file: Option<Box<dyn File>>,
    /// Whether another program left the last line without a newline.
    pub(super) unterminated: bool,
    /// Whether this process has written to the file, be it its own write or one that it finished for another.
    pub was_written: Cell<bool>,
    /// The file's state as of the last `refresh_stat`. Scans stop at this size.
    pub stat: Stat,
}

impl<'a> Log<'a> {
    /// A missing file is an empty log. `access` must be `Read` or `Update`.
    pub fn open(folder: Folder<'a>, paths: &'static LogPaths, cache: &'a LogCache, access: Access) -> Result<Self> {
        let cannot_open = |error| Error::storage(format!("cannot open {}/{}: {error}", folder.name, paths.log));
        loop {
            let file = found(folder.open(paths.log, access)).map_err(cannot_open)?;
            // The cached generation was installed before the file was opened. If it is still the current one
            // afterwards, the file belongs to it.
            let generation = Generation::read(folder.disk, paths)?;
            if generation == *cache.generation.borrow() {
                let mut log = Self {
                    folder,
                    paths,
                    cache,
                    access,
                    generation,
                    file,
                    unterminated: false,
                    was_written: Cell::new(false),
                    stat: Stat::default(),
                };
                log.refresh_stat()?;
                return Ok(log);
            }
            drop(file);
            generation.install(folder, paths)?;
            cache.generation.replace(generation);
            cache.is_name_flushed.set(false);
        }
    }

    pub fn path(&self) -> String {
        [self.folder.name, "/", self.paths.log].concat()
    }

    pub fn generation(&self) -> u64 {
        self.generation.number
    }

    pub fn carried_over(&self) -> &CarriedOver {
        &self.generation.carried_over
    }

    /// Whether a newer generation has begun since the log was opened.
    pub fn is_replaced(&self) -> Result<bool> {
        Ok(Generation::read(self.folder.disk, self.paths)? != self.generation)
    }

    /// The highest `seq` that was cleared away.
    pub fn cleared_seq(&self) -> u64 {
        self.generation.last_seq
    }

    /// Updates `stat`, and tells whether the size has changed.
    pub fn refresh_stat(&mut self) -> Result<bool> {
        let before = self.stat.size;
        if let Some(file) = &self.file {
            self.stat = file.stat().map_err(|error| Error::storage(format!("cannot read {}: {error}", self.path())))?;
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

    pub fn end_at(&self, offset: u64) -> Result<LogEnd> {
        let len = offset.min(FINGERPRINT_BYTES);
        let fingerprint = if len == 0 { 0 } else { xxh3_64(&self.read(offset - len, len as usize)?) };
        Ok(LogEnd { offset, fingerprint })
    }

    /// Whether the log still holds what it held before `end`. Only the bytes under the fingerprint are compared.
    pub fn still_contains(&self, end: LogEnd) -> Result<bool> {
        Ok(end.offset <= self.stat.size && self.end_at(end.offset)? == end)
    }
}
