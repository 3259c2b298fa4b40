//! Reading a log backwards in large chunks. The index says where lines start, so each chunk holds whole lines.

use std::ops::Range;

use super::History;
use crate::model::error::{Error, Result};
use crate::store::files::index::entry::Entry;

/// Hosts return no more than this from one read, and joining two reads would cost a copy.
const CHUNK_BYTES: u64 = 64 << 10;

/// Consecutive messages that were read at once.
pub struct Chunk {
    pub ordinals: Range<u32>,
    pub first_seq: u64,
    pub bytes: Vec<u8>,
    /// Where the bytes start in the log.
    offset: u64,
}

impl Chunk {
    pub fn line(&self, entry: &Entry) -> Result<&[u8]> {
        let start = entry.offset.wrapping_sub(self.offset) as usize;
        self.bytes.get(start..start.saturating_add(entry.len as usize)).ok_or_else(Error::stale)
    }
}

pub struct ChunkReader<'h> {
    history: &'h History<'h>,
    /// An estimate of a line's length, which each chunk corrects.
    line_bytes: u64,
}

impl<'h> ChunkReader<'h> {
    pub fn new(history: &'h History<'h>) -> Self {
        Self { history, line_bytes: history.totals().end_offset / u64::from(history.count().max(1)) }
    }

    /// Reads the newest messages of `left` that fit into one read. `left` must not be empty.
    pub fn last_of(&mut self, left: &Range<u32>) -> Result<Chunk> {
        let end = left.end;
        let last = self.history.entry(end - 1)?;
        loop {
            // Aim a little low, so that the first try usually fits.
            let count = (CHUNK_BYTES * 15 / 16 / self.line_bytes.max(1)).clamp(1, left.len() as u64);
            let first = self.history.entry(end - count as u32)?;
            let len = (last.offset + u64::from(last.len)).checked_sub(first.offset).ok_or_else(Error::stale)?;
            self.line_bytes = len.div_ceil(count);
            if len <= CHUNK_BYTES || count == 1 {
                let bytes = self.history.log.read(first.offset, len as usize)?;
                return Ok(Chunk {
                    ordinals: end - count as u32..end,
                    first_seq: first.seq,
                    bytes,
                    offset: first.offset,
                });
            }
        }
    }
}
