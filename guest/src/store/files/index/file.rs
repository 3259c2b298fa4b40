//! The index on disk: a summary and one entry of fixed size for each message, and beside that the postings.
//!
//! Both follow from the log alone, so racing writers put the same bytes in the same places. The summary is
//! written after what it counts; a late one only makes the next caller redo a little.

use std::cell::{OnceCell, RefCell};
use std::io;

use bytemuck::{cast_slice, pod_read_unaligned};

use super::entry::{Entry, Posting};
use super::summary::{self, Summary, Tail};
use crate::model::error::{Error, Result};
use crate::store::files::log::Window;
use crate::store::files::log::disk::{Access, Disk, File};

const DIR: &str = ".index";
/// Each layout has its own file, so that releases side by side do not rebuild each other's.
const ENTRIES: &str = ".index/messages-2.idx";
const POSTINGS_PREFIX: &str = "postings-";
/// A summary that is being written can be read torn.
const SUMMARY_READS: usize = 4;
const USUAL_SUMMARY_BYTES: usize = 1024;

pub struct IndexFile<'a> {
    disk: &'a (dyn Disk + 'static),
    build: u64,
    entries: Box<dyn File>,
    postings: OnceCell<Box<dyn File>>,
    windows: [RefCell<Window>; 2],
}

/// Removes the indexes of every layout.
pub fn discard(disk: &(dyn Disk + 'static)) {
    discard_where(disk, |_| true);
}

fn discard_where(disk: &(dyn Disk + 'static), is_meant: impl Fn(&str) -> bool) {
    let files = disk.list(DIR).unwrap_or_default();
    files.iter().filter(|file| is_meant(file)).for_each(|file| disk.discard(&format!("{DIR}/{file}")));
}

impl<'a> IndexFile<'a> {
    pub fn open(disk: &'a (dyn Disk + 'static)) -> Option<(Self, Summary)> {
        let entries = open_to_update(disk, ENTRIES).ok()?;
        let read = |_| {
            let start = entries.read_fully(0, USUAL_SUMMARY_BYTES).ok()?;
            let len = Summary::len(&start)?;
            Summary::decode(&if len > start.len() { entries.read_fully(0, len).ok()? } else { start })
        };
        let summary = (0..SUMMARY_READS).find_map(read)?;
        Some((Self::new(disk, summary.totals.build, entries), summary))
    }

    /// Always new files, so that a process still working on the old ones cannot spoil them.
    pub fn create(disk: &'a (dyn Disk + 'static), build: u64) -> io::Result<Self> {
        discard_where(disk, |file| file.starts_with(POSTINGS_PREFIX) || ENTRIES.ends_with(file));
        Ok(Self::new(disk, build, disk.open_in_dir(ENTRIES, Access::Create)?))
    }

    fn new(disk: &'a (dyn Disk + 'static), build: u64, entries: Box<dyn File>) -> Self {
        Self { disk, build, entries, postings: OnceCell::new(), windows: Default::default() }
    }

    pub fn entry(&self, place: u32) -> Result<Entry> {
        let mut window = self.windows[0].borrow_mut();
        let entry = window.read(&*self.entries, offset_of(place), size_of::<Entry>())?.map(pod_read_unaligned::<Entry>);
        entry.filter(|entry| entry.check == entry.checksum(place)).ok_or_else(Error::stale)
    }

    pub fn postings(&self, first: u32, count: u32) -> Result<Vec<Posting>> {
        let file = self.postings_file(|path| open_to_update(self.disk, path)).map_err(|_| Error::stale())?;
        let (mut window, size) = (self.windows[1].borrow_mut(), size_of::<Posting>());
        let bytes =
            window.read(file, u64::from(first) * size as u64, count as usize * size)?.ok_or_else(Error::stale)?;
        Ok(bytes.chunks_exact(size).map(pod_read_unaligned).collect())
    }

    /// `tail` holds the last of what `summary` counts.
    pub fn save(&self, summary: &Summary, tail: &Tail) -> io::Result<()> {
        self.windows.iter().for_each(|window| drop(window.take()));
        if !tail.postings.is_empty() {
            let offset = u64::from(summary.totals.postings - tail.postings.len() as u32) * size_of::<Posting>() as u64;
            self.postings_file(|path| self.disk.open(path, Access::Write))?
                .write_fully(offset, cast_slice(&tail.postings))?;
        }
        self.entries
            .write_fully(offset_of(summary.totals.count - tail.entries.len() as u32), cast_slice(&tail.entries))?;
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

fn open_to_update(disk: &dyn Disk, path: &str) -> io::Result<Box<dyn File>> {
    disk.open(path, Access::Update).or_else(|_| disk.open(path, Access::Read))
}

fn offset_of(place: u32) -> u64 {
    summary::MAX_BYTES as u64 + u64::from(place) * size_of::<Entry>() as u64
}
