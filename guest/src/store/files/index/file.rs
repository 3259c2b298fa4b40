//! The index file: a summary, then one entry of fixed size for each message.
//!
//! Entries follow from the log alone, so racing writers put the same bytes in the same places. The
//! summary is written after the entries it counts; a late one only makes the next caller redo a little.

use std::cell::RefCell;
use std::io;

use bytemuck::{cast_slice, pod_read_unaligned};

use super::entry::Entry;
use super::summary::Summary;
use crate::model::error::{Error, Result};
use crate::rules::context::Context;
use crate::store::files::log::Window;
use crate::store::files::log::disk::{Access, File};

/// A summary that is being written can be read torn.
const SUMMARY_READS: usize = 4;

pub struct IndexFile {
    file: Box<dyn File>,
    window: RefCell<Window>,
}

impl IndexFile {
    pub fn open(cx: &Context, path: &str) -> Option<(Self, Summary)> {
        let file = cx.disk.open(path, Access::Update).or_else(|_| cx.disk.open(path, Access::Read)).ok()?;
        let read = |_| Summary::decode(&file.read_fully(0, size_of::<Summary>()).ok()?);
        let summary = (0..SUMMARY_READS).find_map(read)?;
        Some((Self { file, window: RefCell::default() }, summary))
    }

    /// Always a new file, so that a process still working on the old one cannot spoil it.
    pub fn create(cx: &Context, path: &str) -> io::Result<Self> {
        cx.disk.discard(path);
        Ok(Self { file: cx.disk.open_in_dir(path, Access::Create)?, window: RefCell::default() })
    }

    pub fn entry(&self, place: u32) -> Result<Entry> {
        let mut window = self.window.borrow_mut();
        let entry = window.read(&*self.file, offset_of(place), size_of::<Entry>())?.map(pod_read_unaligned::<Entry>);
        entry.filter(|entry| entry.check == entry.checksum(place)).ok_or_else(Error::stale_index)
    }

    /// `entries` are the last ones that `summary` counts.
    pub fn save(&self, summary: &mut Summary, entries: &[Entry]) -> io::Result<()> {
        self.window.take();
        self.file.write_fully(offset_of(summary.count - entries.len() as u32), cast_slice(entries))?;
        self.file.write_fully(0, summary.encode())
    }
}

fn offset_of(place: u32) -> u64 {
    size_of::<Summary>() as u64 + u64::from(place) * size_of::<Entry>() as u64
}
