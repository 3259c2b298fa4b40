//! Filters that tell a search which parts of a log it can skip. Like the index, they are derived and safe to delete.
//!
//! The log is cut by offset into *segments*, and each segment into 64 *blocks*. A line belongs where it starts. A
//! segment's filter is a table of *rows*, each with one bit for every block. A gram is hashed to a row, where it sets
//! the bit of each block that has it. So a search reads only the rows of its own grams.
//!
//! A filter is valid for one build of the index, and so lapses whenever the index notices an edit by hand. Only
//! searches build filters, and only for the segments that they reach.

mod draft;
mod file;

use bytemuck::{Pod, Zeroable};
pub use draft::Draft;
pub use file::Filter;

use super::log::Folder;
use crate::model::grams;
use crate::model::sought::Clue;

/// A set of blocks, with a bit for each.
pub type Blocks = u64;
pub const BLOCKS: usize = Blocks::BITS as usize;

const SEGMENT_BYTES: u64 = 4 << 20;
/// The last segment grows by this much at a time, and its filter is then built again. The rest of the log has none.
const GROWTH_BYTES: u64 = 512 << 10;

const DIR: &str = ".index";
const PREFIX: &str = "filter-";
/// This must change whenever the layout of a filter does, or the grams of a text, or the way they are hashed.
const LAYOUT: u64 = 1;
/// No more rows than this are read for one text, however long it is.
const MOST_GRAMS: usize = 128;

/// The text that a filter describes. Attachments have their own, so that only a search in them pays for them.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Lines,
    Attachments,
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Segment {
    /// The build of the index, and the generation of the log.
    build: u64,
    generation: u64,
    pub start: u64,
    pub end: u64,
}

impl Segment {
    /// The segment that `offset` is in. If it is too near the log's end to be in one, this is the last, or empty.
    ///
    /// The last message is never in a segment, because another program may yet continue its line.
    pub fn near(offset: u64, last_message_offset: u64, build: u64, generation: u64) -> Self {
        let start = offset - offset % SEGMENT_BYTES;
        let end = (start + SEGMENT_BYTES).min(last_message_offset - last_message_offset % GROWTH_BYTES);
        Self { build, generation, start, end: end.max(start) }
    }

    pub fn is_of_same_build(&self, other: &Self) -> bool {
        (self.build, self.generation) == (other.build, other.generation)
    }

    fn len(&self) -> u64 {
        self.end - self.start
    }

    fn block_at(&self, offset: u64) -> usize {
        ((offset.saturating_sub(self.start) * BLOCKS as u64 / self.len()) as usize).min(BLOCKS - 1)
    }

    fn path(&self, source: Source) -> String {
        let source = if source == Source::Lines { "lines" } else { "attachments" };
        format!("{DIR}/{PREFIX}{}-{}.{source}-{LAYOUT}", self.generation, self.start / SEGMENT_BYTES)
    }
}

/// Whether a file in the index's directory is a filter.
pub fn is_filter(file: &str) -> bool {
    file.starts_with(PREFIX)
}

/// The paths of the filters of earlier generations. They have the grams of text that may have been erased.
pub fn outdated(folder: Folder, generation: u64) -> Vec<String> {
    let generation_of = |file: &str| file.strip_prefix(PREFIX)?.split('-').next()?.parse::<u64>().ok();
    let files = folder.disk.list(DIR).unwrap_or_default().into_iter();
    let outdated = files.filter(|file| generation_of(file).is_some_and(|of| of < generation));
    outdated.map(|file| format!("{DIR}/{file}")).collect()
}

/// Whether a filter could rule out any block for this clue.
pub fn can_use(clue: &Clue) -> bool {
    clue.depends_on(&|text| !grams::of_query(text).is_empty())
}

/// Those of `blocks` that may satisfy a clue, each text of which may be in any of `filters`. Gives `None` if one of the
/// filters is damaged.
pub fn narrow(mut blocks: Blocks, clue: &Clue, filters: &[Filter]) -> Option<Blocks> {
    if blocks == 0 {
        return Some(0);
    }
    match clue {
        Clue::Text(text) => {
            // In the order of their hashes, the grams come from all over the text, so a rare one comes early.
            let mut hashes = Vec::from_iter(grams::of_query(text).into_iter().map(hash));
            hashes.sort_unstable();
            hashes.dedup();
            hashes.truncate(MOST_GRAMS);
            filters.iter().try_fold(0, |found, filter| Some(found | filter.with_all(blocks, &hashes)?))
        }
        Clue::All(parts) => {
            for part in parts {
                blocks = narrow(blocks, part, filters)?;
            }
            Some(blocks)
        }
        Clue::Any(parts) => parts.iter().try_fold(0, |found, part| Some(found | narrow(blocks, part, filters)?)),
    }
}

#[inline]
fn hash(gram: u64) -> u64 {
    gram.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32
}

#[inline]
fn row_of(hash: u64, rows: usize) -> usize {
    ((hash * rows as u64) >> 32) as usize
}
