//! Reading many small pieces of a file with few calls to the host.

use std::io;

use super::disk::File;

const NEAR_BYTES: u64 = 2048;
const MAX_READ_AHEAD_BYTES: usize = 64 << 10;

/// Reads ahead, in either direction, as long as the pieces lie close together.
#[derive(Default)]
pub struct Window {
    start: u64,
    bytes: Vec<u8>,
}

impl Window {
    /// `None` if the file is too short.
    pub fn read(&mut self, file: &(dyn File + 'static), offset: u64, len: usize) -> io::Result<Option<&[u8]>> {
        let (end, held_end) = (offset + len as u64, self.start + self.bytes.len() as u64);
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
