//! Reading a log from its end in large pieces, which the index cuts at whole lines.

use std::ops::{ControlFlow, Range};

use super::matcher::Matcher;
use crate::model::error::{Error, Result};
use crate::model::record::Record;
use crate::store::files::history::History;
use crate::types::Message;

/// Hosts read no more than this at once, and joining two reads would cost a copy.
const PIECE_BYTES: u64 = 64 << 10;

/// Visits the matches below a `seq`, newest first. `reached` always says below which to resume.
pub fn backwards(
    history: &History,
    matcher: &Matcher,
    below_seq: u64,
    reached: &mut u64,
    mut visit: impl FnMut(Message) -> ControlFlow<()>,
) -> Result<()> {
    let may_match = |json: &[u8]| matcher.prefilter.as_ref().is_none_or(|prefilter| prefilter.may_match(json));
    let mut end = history.place_after(below_seq.saturating_sub(1))?;
    let mut line_bytes = history.summary().end_offset / u64::from(history.count().max(1));
    while end > 0 {
        let (places, span, first_seq) = piece(history, end, &mut line_bytes)?;
        let bytes = history.log.read(span.start, (span.end - span.start) as usize)?;
        for place in if may_match(&bytes) { places.clone() } else { 0..0 }.rev() {
            let entry = history.entry(place)?;
            let start = entry.offset.wrapping_sub(span.start) as usize;
            let line = bytes.get(start..start.saturating_add(entry.len as usize)).ok_or_else(Error::stale_index)?;
            if may_match(line)
                && matcher.matches(&Record::parse(Some(line)).ok().flatten().ok_or_else(Error::stale_index)?)
            {
                if visit(history.message(&entry)?).is_break() {
                    return Ok(());
                }
                *reached = entry.seq;
            }
        }
        (end, *reached) = (places.start, first_seq);
        if end > 0 && history.room.cx.step_is_over() {
            let percent = 100 - u64::from(end) * 100 / u64::from(history.count());
            return Err(Error::busy(format!("searching room '{}': {percent}%", history.room.name)));
        }
    }
    Ok(())
}

/// The places, the bytes and the first `seq` of the piece before `end`. Updates the guess at a line's length.
fn piece(history: &History, end: u32, line_bytes: &mut u64) -> Result<(Range<u32>, Range<u64>, u64)> {
    let last = history.entry(end - 1)?;
    loop {
        let count = (PIECE_BYTES * 15 / 16 / (*line_bytes).max(1)).clamp(1, end.into());
        let first = history.entry(end - count as u32)?;
        let span = first.offset..last.offset + u64::from(last.len);
        let len = span.end.checked_sub(span.start).ok_or_else(Error::stale_index)?;
        *line_bytes = len.div_ceil(count);
        if len <= PIECE_BYTES || count == 1 {
            return Ok((end - count as u32..end, span, first.seq));
        }
    }
}
