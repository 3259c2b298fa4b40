//! The index's files. One holds the summary, followed by an entry of fixed size for each message. The other holds
//! the postings of messages with more than two addressees.
//!
//! Their content is determined by the log alone, so racing writers put the same bytes at the same offsets. The summary
//! is written after the entries that it counts. If a slow writer overwrites it with an older one, the next caller
//! only has to index a few lines again.

use std::cell::{OnceCell, RefCell};
use std::io;

use bytemuck::{cast_slice, pod_read_unaligned};

use super::entry::{Entry, Posting};
use super::summary::{self, Summary, Tail};
use crate::model::error::{Error, Result};
use crate::store::files::filter;
use crate::store::files::log::ReadBuffer;
use crate::store::files::log::disk::{Access, Disk, File, found};

const DIR: &str = ".index";
/// The name includes the layout's version, so that no release reads or overwrites the index of another.
const ENTRIES: &str = ".index/messages-2.idx";
const POSTINGS_PREFIX: &str = "postings-";
/// A summary that is read while it is being written fails its checksum, so it is read up to this many times.
const SUMMARY_READS: usize = 4;
/// Most summaries fit into a first read of this size.
const USUAL_SUMMARY_BYTES: usize = 1024;

pub struct IndexFile<'a> {
    disk: &'a (dyn Disk + 'static),
    build: u64,
    entries: Box<dyn File>,
    postings: OnceCell<Box<dyn File>>,
    entries_buffer: RefCell<ReadBuffer>,
    postings_buffer: RefCell<ReadBuffer>,
}

/// Removes all index files, including those of other releases.
pub fn discard(disk: &(dyn Disk + 'static)) {
    discard_where(disk, |_| true);
}

fn discard_where(disk: &(dyn Disk + 'static), should_discard: impl Fn(&str) -> bool) {
    for file in disk.list(DIR).unwrap_or_default() {
        if should_discard(&file) {
            disk.discard(&format!("{DIR}/{file}"));
        }
    }
}

impl<'a> IndexFile<'a> {
    /// Returns `None` if there is no index, or its summary is damaged.
    pub fn open(disk: &'a (dyn Disk + 'static)) -> Option<(Self, Summary)> {
        let entries = open_to_update(disk, ENTRIES).ok()?;
        let read = |_| {
            let start = entries.read_fully(0, USUAL_SUMMARY_BYTES).ok()?;
            let len = Summary::len(&start)?;
            let bytes = if len > start.len() { entries.read_fully(0, len).ok()? } else { start };
            Summary::decode(&bytes)
        };
        let summary = (0..SUMMARY_READS).find_map(read)?;
        Some((Self::new(disk, summary.totals.build, entries), summary))
    }

    /// Removes the old files and creates new ones, so that a process which still has the old ones open cannot write
    /// to the new index. Windows refuses that while the old index is open, which is then left whole.
    pub fn create(disk: &'a (dyn Disk + 'static), build: u64) -> io::Result<Self> {
        found(disk.remove(ENTRIES))?;
        discard_where(disk, |file| file.starts_with(POSTINGS_PREFIX) || filter::is_filter(file));
        Ok(Self::new(disk, build, disk.open_in_dir(ENTRIES, Access::Create)?))
    }

    fn new(disk: &'a (dyn Disk + 'static), build: u64, entries: Box<dyn File>) -> Self {
        Self {
            disk,
            build,
            entries,
            postings: OnceCell::new(),
            entries_buffer: RefCell::default(),
            postings_buffer: RefCell::default(),
        }
    }

    pub fn entry(&self, ordinal: u32) -> Result<Entry> {
        let mut buffer = self.entries_buffer.borrow_mut();
        let entry =
            buffer.read(&*self.entries, offset_of(ordinal), size_of::<Entry>())?.map(pod_read_unaligned::<Entry>);
        entry.filter(|entry| entry.check == entry.checksum(ordinal)).ok_or_else(Error::stale)
    }

    pub fn postings(&self, first: u32, count: u32) -> Result<Vec<Posting>> {
        let file = self.postings_file(|path| open_to_update(self.disk, path)).map_err(|_| Error::stale())?;
        let mut buffer = self.postings_buffer.borrow_mut();
        let size = size_of::<Posting>();
        let bytes =
            buffer.read(file, u64::from(first) * size as u64, count as usize * size)?.ok_or_else(Error::stale)?;
        Ok(bytes.chunks_exact(size).map(pod_read_unaligned).collect())
    }

    /// Writes the newest entries and postings, which are in `tail`, and then the summary that counts them.
    pub fn save(&self, summary: &Summary, tail: &Tail) -> io::Result<()> {
        self.entries_buffer.take();
        self.postings_buffer.take();
        if !tail.postings.is_empty() {
            let offset = u64::from(summary.totals.postings - tail.postings.len() as u32) * size_of::<Posting>() as u64;
            let file = self.postings_file(|path| self.disk.open(path, Access::Write))?;
            file.write_fully(offset, cast_slice(&tail.postings))?;
        }
        let first_new = summary.totals.count - tail.entries.len() as u32;
        self.entries.write_fully(offset_of(first_new), cast_slice(&tail.entries))?;
        self.entries.write_fully(0, &summary.encode())
    }

    fn postings_file(&self, open: impl FnOnce(&str) -> io::Result<Box<dyn File>>) -> io::Result<&(dyn File + 'static)> {
        if let Some(file) = self.postings.get() {
            return Ok(&**file);
        }
        let file = open(&format!("{DIR}/{POSTINGS_PREFIX}{:x}", self.build))?;
        Ok(&**self.postings.get_or_init(|| file))
    }
}

/// Falls back to reading only, so that an index in a read-only directory is still used.
fn open_to_update(disk: &dyn Disk, path: &str) -> io::Result<Box<dyn File>> {
    disk.open(path, Access::Update).or_else(|_| disk.open(path, Access::Read))
}

fn offset_of(ordinal: u32) -> u64 {
    summary::MAX_BYTES as u64 + u64::from(ordinal) * size_of::<Entry>() as u64
}
