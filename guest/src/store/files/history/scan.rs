//! Searching a log backwards in large chunks. The index says where lines start, so each chunk holds whole lines.

use std::ops::{ControlFlow, Range};

use super::History;
use super::prefilter::Prefilter;
use crate::model::error::{Error, Result};
use crate::model::record::Record;
use crate::store::Row;

/// Hosts return no more than this from one read, and joining two reads would cost a copy.
const CHUNK_BYTES: u64 = 64 << 10;

/// Consecutive messages that are read at once.
struct Chunk {
    ordinals: Range<u32>,
    /// Their offsets in the log.
    span: Range<u64>,
    first_seq: u64,
}

impl History<'_> {
    pub fn scan(
        &self,
        needles: &[String],
        seqs: &mut Range<u64>,
        visit: &mut dyn FnMut(&Row, Record) -> ControlFlow<()>,
    ) -> Result<()> {
        let prefilter = Prefilter::new(needles);
        let mut left = self.ordinals(seqs)?;
        let may_match = |json: &[u8]| prefilter.as_ref().is_none_or(|prefilter| prefilter.may_match(json));
        let mut line_bytes = self.totals().end_offset / u64::from(self.count().max(1));
        while !left.is_empty() {
            let Chunk { ordinals, span, first_seq } = last_chunk(self, &left, &mut line_bytes)?;
            let bytes = self.log.read(span.start, (span.end - span.start) as usize)?;
            let candidates = if may_match(&bytes) { ordinals.clone() } else { 0..0 };
            for ordinal in candidates.rev() {
                let entry = self.entry(ordinal)?;
                let start = entry.offset.wrapping_sub(span.start) as usize;
                let line = bytes.get(start..start.saturating_add(entry.len as usize)).ok_or_else(Error::stale)?;
                if may_match(line) {
                    let record = Record::parse(Some(line)).ok().flatten().ok_or_else(Error::stale)?;
                    seqs.end = entry.seq;
                    if visit(&entry.row(ordinal), record).is_break() {
                        return Ok(());
                    }
                }
            }
            left.end = ordinals.start;
            seqs.end = first_seq;
            if !left.is_empty() && self.folder.runtime.step_is_over() {
                let percent = 100 - u64::from(left.end) * 100 / u64::from(self.count());
                return Err(Error::busy(format!("searching room '{}': {percent}%", self.folder.name)));
            }
        }
        Ok(())
    }
}

/// The newest messages of `left` that fit into one read. `line_bytes` is an estimate of a line's length, which this
/// uses and corrects.
fn last_chunk(history: &History, left: &Range<u32>, line_bytes: &mut u64) -> Result<Chunk> {
    let end = left.end;
    let last = history.entry(end - 1)?;
    loop {
        // Aim a little low, so that the first try usually fits.
        let count = (CHUNK_BYTES * 15 / 16 / (*line_bytes).max(1)).clamp(1, left.len() as u64);
        let first = history.entry(end - count as u32)?;
        let span = first.offset..last.offset + u64::from(last.len);
        let len = span.end.checked_sub(span.start).ok_or_else(Error::stale)?;
        *line_bytes = len.div_ceil(count);
        if len <= CHUNK_BYTES || count == 1 {
            return Ok(Chunk { ordinals: end - count as u32..end, span, first_seq: first.seq });
        }
    }
}
