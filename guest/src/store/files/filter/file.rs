//! A filter's file: a header, the names of the attachments that it describes, and the rows in *pages*.
//!
//! The header and each page have a checksum, and a page's depends on the header's. So a file that is cut short, or is
//! being written by another process, counts as damaged and never as saying that a gram is absent.

use std::io;
use std::ops::{Range, RangeInclusive};

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice, pod_read_unaligned};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{BLOCKS, Blocks, Segment, Source, row_of};
use crate::store::files::attachments;
use crate::store::files::log::disk::{Access, File};
use crate::store::files::log::{Folder, Log};

pub const PAGE_ROWS: usize = 64;
const PAGE_BYTES: usize = PAGE_ROWS * size_of::<Blocks>() + size_of::<u64>();
const PAGES_PER_WRITE: usize = 120;
/// Ends each name of an attachment. No name has it.
pub const AFTER_NAME: char = '/';

/// This is stored as it lies in memory.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    checksum: u64,
    pub segment: Segment,
    /// The earliest and the latest time of each block's messages.
    pub times: [[i64; 2]; BLOCKS],
    /// The ordinal at which each block starts, and that at which the last one ends.
    pub bounds: [u32; BLOCKS + 1],
    pub names_len: u32,
    names_checksum: u64,
    /// The digest of the attachments' sizes and modification times from before they were read.
    pub stamps_digest: u64,
    rows: u64,
}

impl Header {
    fn checksum(&self) -> u64 {
        xxh3_64(&bytes_of(self)[size_of::<u64>()..])
    }

    fn page_offset(&self, page: usize) -> u64 {
        size_of::<Self>() as u64 + u64::from(self.names_len) + (page * PAGE_BYTES) as u64
    }

    fn page_checksum(&self, page: usize, rows: &[u8]) -> [u8; 8] {
        xxh3_64_with_seed(rows, self.checksum.wrapping_add(page as u64)).to_le_bytes()
    }
}

/// Adds an attachment's size and modification time to a digest of those before it.
pub fn add_stamp(digest: u64, stamp: &[u64; 2]) -> u64 {
    xxh3_64_with_seed(bytes_of(stamp), digest)
}

pub struct Filter {
    file: Box<dyn File>,
    header: Header,
}

impl Filter {
    /// Gives `None` if there is no filter for exactly this segment, or its header is damaged.
    pub fn open(folder: Folder, segment: &Segment, source: Source) -> Option<Self> {
        let file = folder.disk.open(&segment.path(source), Access::Read).ok()?;
        let header: Header = bytemuck::try_pod_read_unaligned(&file.read_fully(0, size_of::<Header>()).ok()?).ok()?;
        (header.checksum == header.checksum() && header.segment == *segment).then_some(Self { file, header })
    }

    /// A number that tells this filter from others.
    pub fn id(&self) -> u64 {
        self.header.checksum
    }

    /// Whether no attachment has been edited, removed or put back since the filter was built.
    pub fn attachments_are_unchanged(&self, folder: Folder) -> bool {
        let Header { names_len, names_checksum, stamps_digest, .. } = self.header;
        let names = self.file.read_fully(size_of::<Header>() as u64, names_len as usize).unwrap_or_default();
        let stamps = attachments::stamps(folder, String::from_utf8_lossy(&names).split_terminator(AFTER_NAME));
        xxh3_64(&names) == names_checksum && stamps.iter().fold(0, add_stamp) == stamps_digest
    }

    /// The ordinals of the messages in a block.
    pub fn ordinals(&self, block: usize) -> Range<u32> {
        self.header.bounds[block]..self.header.bounds[block + 1]
    }

    /// The blocks that may have a message from this period.
    pub fn during(&self, period: &RangeInclusive<i64>) -> Blocks {
        let overlaps = |[earliest, latest]: &[i64; 2]| earliest <= period.end() && period.start() <= latest;
        self.header.times.iter().rev().fold(0, |blocks, times| blocks << 1 | Blocks::from(overlaps(times)))
    }

    /// Those of `blocks` that may have all the grams with these hashes. Gives `None` if a page is damaged.
    pub(super) fn with_all(&self, mut blocks: Blocks, hashes: &[u64]) -> Option<Blocks> {
        for hash in hashes {
            if blocks == 0 || self.header.rows == 0 {
                return Some(0);
            }
            blocks &= self.row(row_of(*hash, self.header.rows as usize))?;
        }
        Some(blocks)
    }

    fn row(&self, row: usize) -> Option<Blocks> {
        let page = row / PAGE_ROWS;
        let bytes = self.file.read_fully(self.header.page_offset(page), PAGE_BYTES).ok()?;
        let (rows, checksum) = bytes.split_at_checked(PAGE_ROWS * size_of::<Blocks>())?;
        let at = row % PAGE_ROWS * size_of::<Blocks>();
        (checksum == self.header.page_checksum(page, rows))
            .then(|| pod_read_unaligned(&rows[at..][..size_of::<Blocks>()]))
    }

    /// Removes the file. It is closed first, as Windows requires.
    pub fn discard(self, folder: Folder, source: Source) {
        drop(self.file);
        folder.disk.discard(&self.header.segment.path(source));
    }
}

/// Stores a filter if it can, and otherwise leaves no file. `rows` must fill whole pages.
pub fn save(folder: Folder, log: &Log, source: Source, mut header: Header, names: &str, rows: &[Blocks]) {
    header.names_len = names.len() as u32;
    header.names_checksum = xxh3_64(names.as_bytes());
    header.rows = rows.len() as u64;
    header.checksum = header.checksum();

    let path = header.segment.path(source);
    folder.disk.discard(&path);
    let Ok(file) = folder.disk.open(&path, Access::Write) else { return };
    // Whoever erases text replaces the log, and then removes the filters. So if the log is still the same now that the
    // file exists, any later erasing will find the file. If it is not, nothing may be written.
    let is_saved = log.is_replaced() == Ok(false) && write(&*file, &header, names, rows).is_ok();
    drop(file);
    if !is_saved {
        folder.disk.discard(&path);
    }
}

fn write(file: &(dyn File + 'static), header: &Header, names: &str, rows: &[Blocks]) -> io::Result<()> {
    let mut page = 0;
    let mut bytes = Vec::with_capacity(PAGES_PER_WRITE * PAGE_BYTES);
    for pages in rows.chunks(PAGES_PER_WRITE * PAGE_ROWS) {
        let offset = header.page_offset(page);
        bytes.clear();
        for rows in pages.chunks(PAGE_ROWS) {
            bytes.extend_from_slice(cast_slice(rows));
            bytes.extend_from_slice(&header.page_checksum(page, cast_slice(rows)));
            page += 1;
        }
        file.write_fully(offset, &bytes)?;
    }
    // The header comes last, so that other processes do not take an unfinished file for a damaged one and remove it.
    file.write_fully(0, &[bytes_of(header), names.as_bytes()].concat())
}
