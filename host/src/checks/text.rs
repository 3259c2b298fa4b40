//! Turning what a command prints into plain text, at a cost that does not grow with the amount.

use anstream::adapter::StripBytes;

/// Of what is printed between two looks, only this much of the end is kept.
const MAX_BYTES: usize = 64 << 10;

/// Output that has not been taken yet.
#[derive(Default)]
pub struct Pending {
    bytes: Vec<u8>,
    dropped: u64,
    escapes: StripBytes,
}

impl Pending {
    pub fn add(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        if self.bytes.len() > 4 * MAX_BYTES {
            self.drop_start(self.bytes.len() - MAX_BYTES);
        }
    }

    /// Gives valid text without escape sequences. Unless `is_last`, half a character is kept for the next call.
    pub fn take(&mut self, is_last: bool) -> String {
        self.drop_start(self.bytes.len().saturating_sub(MAX_BYTES));
        let mut text = String::new();
        if self.dropped > 0 {
            // The first line has lost its start, which may have been that of an escape sequence.
            let line_end = memchr::memchr(b'\n', &self.bytes).filter(|end| *end < self.bytes.len() / 2);
            self.drop_start(line_end.map_or(0, |end| end + 1));
            text = format!("\n[{} bytes are left out]\n", std::mem::take(&mut self.dropped));
            self.escapes = StripBytes::new();
        }
        let unfinished = self.bytes.utf8_chunks().last().filter(|_| !is_last).map_or(0, |chunk| chunk.invalid().len());
        let whole = Vec::from_iter(self.bytes.drain(..self.bytes.len() - unfinished));
        for line in String::from_utf8_lossy(&whole).split_inclusive('\n') {
            let content = line.strip_suffix('\n');
            text.extend(self.escapes.strip_next(content.unwrap_or(line).as_bytes()).map(String::from_utf8_lossy));
            if content.is_some() {
                // A sequence that never ends must not swallow all that follows.
                self.escapes = StripBytes::new();
                text.push('\n');
            }
        }
        text
    }

    fn drop_start(&mut self, count: usize) {
        self.bytes.drain(..count);
        self.dropped += count as u64;
    }
}
