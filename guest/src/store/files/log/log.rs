//! An open log: one generation of one file.

use std::cell::{Cell, RefCell};

use xxhash_rust::xxh3::xxh3_64;

use super::generation::Generation;
use crate::model::error::{Error, Result};
use crate::rules::context::Context;
use crate::store::files::log::disk::{Access, File, Stat, found};

const FINGERPRINT_BYTES: u64 = 4096;

/// Where a log and its helper files are.
pub struct Paths {
    pub(super) name: &'static str,
    pub log: String,
    pub(super) generation: String,
    pub(super) pending: String,
}

impl Paths {
    pub fn new(room: &str, name: &'static str, file: &str) -> Self {
        Self {
            name,
            log: [room, "/", file].concat(),
            generation: [room, "/.state/", name, ".generation"].concat(),
            pending: [room, "/.pending"].concat(),
        }
    }

    pub(super) fn pending(&self, file: &str) -> String {
        [&self.pending, "/", file].concat()
    }
}

/// What an instance remembers about a log.
#[derive(Default)]
pub struct Memory {
    generation: RefCell<Generation>,
    pub(super) writes: Cell<u32>,
}

/// A place between two writes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct End {
    pub offset: u64,
    /// Of the bytes just before `offset`: another program may have put other bytes there.
    pub fingerprint: u64,
}

pub struct Log<'a> {
    pub(super) cx: &'a Context,
    pub(super) paths: &'a Paths,
    pub(super) memory: &'a Memory,
    pub(super) access: Access,
    pub(super) generation: Generation,
    file: Option<Box<dyn File>>,
    /// Another program left the last line without a newline.
    pub(super) unterminated: bool,
    /// As of the last look. Nothing beyond `size` is read.
    pub stat: Stat,
}

impl<'a> Log<'a> {
    /// To a reader, a missing file is an empty log.
    pub fn open(cx: &'a Context, paths: &'a Paths, memory: &'a Memory, access: Access) -> Result<Self> {
        let cannot_open = |error| Error::storage(format!("cannot open {}: {error}", paths.log));
        loop {
            let file = match access {
                Access::Read => found(cx.disk.open(&paths.log, access)),
                _ => cx.disk.open_in_dir(&paths.log, access).map(Some),
            };
            let file = file.map_err(cannot_open)?;
            // Installed before the file was opened and still current after: the file is of this generation.
            let generation = Generation::read(cx, paths)?;
            if generation == *memory.generation.borrow() {
                let mut log =
                    Self { cx, paths, memory, access, generation, file, unterminated: false, stat: Stat::default() };
                log.look_again()?;
                return Ok(log);
            }
            generation.install(cx, paths)?;
            memory.generation.replace(generation);
        }
    }

    pub fn generation(&self) -> u64 {
        self.generation.number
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
        self.file.as_deref().ok_or_else(Error::stale_index)
    }

    pub fn read(&self, offset: u64, len: usize) -> Result<Vec<u8>> {
        let Some(file) = &self.file else { return Ok(Vec::new()) };
        file.read_fully(offset, len).map_err(|error| Error::storage(format!("cannot read {}: {error}", self.paths.log)))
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
