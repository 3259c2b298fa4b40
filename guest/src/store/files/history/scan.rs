//! Reading a log from its end in large pieces, which the index cuts at whole lines.

use std::ops::{ControlFlow, Range};

use super::History;
use super::prefilter::Prefilter;
use crate::model::error::{Error, Result};
use crate::model::record::Record;
use crate::store::Row;

/// Hosts read no more than this at once, and joining two reads would cost a copy.
const PIECE_BYTES: u64 = 64 << 10;

impl History<'_> {
    pub fn scan(
        &self,
        needles: &[String],
        seqs: &mut Range<u64>,
        visit: &mut dyn FnMut(&Row, Record) -> ControlFlow<()>,
    ) -> Result<()> {
        let (prefilter, mut left) = (Prefilter::new(needles), self.places(seqs)?);
        let may_match = |json: &[u8]| prefilter.as_ref().is_none_or(|prefilter| prefilter.may_match(json));
        let mut line_bytes = self.totals().end_offset / u64::from(self.count().max(1));
        while !left.is_empty() {
            let (places, span, first_seq) = piece(self, &left, &mut line_bytes)?;
            let bytes = self.log.read(span.start, (span.end - span.start) as usize)?;
            for place in if may_match(&bytes) { places.clone() } else { 0..0 }.rev() {
                let entry = self.entry(place)?;
                let start = entry.offset.wrapping_sub(span.start) as usize;
                let line = bytes.get(start..start.saturating_add(entry.len as usize)).ok_or_else(Error::stale)?;
                if may_match(line) {
                    let record = Record::parse(Some(line)).ok().flatten().ok_or_else(Error::stale)?;
                    seqs.end = entry.seq;
                    if visit(&entry.row(place), record).is_break() {
                        return Ok(());
                    }
                }
            }
            (left.end, seqs.end) = (places.start, first_seq);
            if !left.is_empty() && self.folder.runtime.step_is_over() {
                let percent = 100 - u64::from(left.end) * 100 / u64::from(self.count());
                return Err(Error::busy(format!("searching room '{}': {percent}%", self.folder.name)));
            }
        }
        Ok(())
    }
}

/// The places, the bytes and the first `seq` of the last piece of `left`. Updates the guess at a line's length.
fn piece(history: &History, left: &Range<u32>, line_bytes: &mut u64) -> Result<(Range<u32>, Range<u64>, u64)> {
    let end = left.end;
    let last = history.entry(end - 1)?;
    loop {
        let count = (PIECE_BYTES * 15 / 16 / (*line_bytes).max(1)).clamp(1, left.len() as u64);
        let first = history.entry(end - count as u32)?;
        let span = first.offset..last.offset + u64::from(last.len);
        let len = span.end.checked_sub(span.start).ok_or_else(Error::stale)?;
        *line_bytes = len.div_ceil(count);
        if len <= PIECE_BYTES || count == 1 {
            return Ok((end - count as u32..end, span, first.seq));
        }
    }
}
