//! Reading many small pieces of a file with few calls to the host.

use std::io;

use super::disk::File;

/// A read this close to the buffered bytes is taken to continue a sequence of reads.
const NEAR_BYTES: u64 = 2048;
const MAX_READ_AHEAD_BYTES: usize = 64 << 10;

/// Reads ever further ahead, forwards or backwards, as long as the pieces asked for lie close together.
#[derive(Default)]
pub struct ReadBuffer {
    start: u64,
    bytes: Vec<u8>,
}

impl ReadBuffer {
    /// Returns `None` if the file ends before `offset + len`.
    pub fn read(&mut self, file: &(dyn File + 'static), offset: u64, len: usize) -> io::Result<Option<&[u8]>> {
        let end = offset + len as u64;
        let held_end = self.start + self.bytes.len() as u64;
        if offset < self.start || end > held_end {
            let near = end + NEAR_BYTES >= self.start && offset <= held_end + NEAR_BYTES;
            let span = if near { (self.bytes.len() * 8).min(MAX_READ_AHEAD_BYTES).max(len) } else { len };
            let start = if offset < self.start { end.saturating_sub(span as u64) } else { offset };
            *self = Self { start, bytes: file.read_fully(start, span)? };
        }
        let from = (offset - self.start) as usize;
        Ok(self.bytes.get(from..from + len))
    }
}
