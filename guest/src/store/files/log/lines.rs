//! Reading a log line by line, without ever showing a write that is only partly in the file.

use std::ops::ControlFlow;

use memchr::memchr;

use super::Log;
use crate::model::error::Result;
use crate::model::record::MAX_LINE_BYTES;

const CHUNK_BYTES: u64 = 64 << 10;

/// A write of several lines is a *batch*. Its first line ends with this key, whose value is the number of bytes in
/// the other lines, so that a reader can tell whether the whole batch is there.
const BATCH_KEY: &[u8] = b",\"batchBytes\":";

pub struct Line<'a> {
    pub offset: u64,
    /// The offset of the next line.
    pub end: u64,
    /// `None` if the line is longer than [`MAX_LINE_BYTES`].
    pub bytes: Option<&'a [u8]>,
    /// False for a last line that another program left without a newline, and may yet continue.
    pub terminated: bool,
}

/// Joins lines of JSON objects into one write.
pub(super) fn join(lines: &[Vec<u8>]) -> Vec<u8> {
    let [first, rest @ ..] = lines else { return Vec::new() };
    if rest.is_empty() {
        return first.clone();
    }
    let rest = rest.concat();
    let unclosed = &first[..first.len() - "}\n".len()];
    [unclosed, BATCH_KEY, format!("{}}}\n", rest.len()).as_bytes(), &rest].concat()
}

pub(super) fn is_batch(payload: &[u8]) -> bool {
    memchr(b'\n', payload).is_some_and(|first| first + 1 < payload.len())
}

/// If this line starts a batch, returns the number of bytes in the batch's other lines.
fn batch_bytes(line: &[u8]) -> Option<u64> {
    let unclosed = line.strip_suffix(b"}\n")?;
    let digits = unclosed.iter().rev().take(12).take_while(|byte| byte.is_ascii_digit()).count();
    let (before, digits) = unclosed.split_at(unclosed.len() - digits);
    if !before.ends_with(BATCH_KEY) {
        return None;
    }
    str::from_utf8(digits).ok()?.parse().ok()
}

/// Why a write seemed to run past the end of the file.
pub(super) enum Unfinished {
    /// The file has grown since its size was read, so the line must be read again.
    Grown,
    /// The write has a slot but cannot be finished now, as on a full disk. It counts as not having happened yet.
    Pending,
    /// Another program left the file like this.
    Foreign,
}

impl Log<'_> {
    /// Visits the lines from offset `from`, which must be the start of a line, until `visit` breaks.
    pub fn scan(&mut self, from: u64, mut visit: impl FnMut(&Line) -> ControlFlow<()>) -> Result<()> {
        self.unterminated = false;
        let mut cursor = Cursor { line_start: from, read_to: from, buffer: Vec::new(), used: 0 };
        while cursor.line_start < self.stat.size {
            let line = cursor.peek(self)?;
            if line.end == line.offset {
                break;
            }
            let write_end = line.end + line.bytes.and_then(batch_bytes).unwrap_or(0);
            if !line.terminated || write_end > self.stat.size {
                match self.resolve_unfinished(line.offset)? {
                    Unfinished::Grown => continue,
                    Unfinished::Pending => break,
                    Unfinished::Foreign => self.unterminated = !line.terminated,
                }
            }
            let end = line.end;
            if visit(&line).is_break() || !line.terminated {
                break;
            }
            cursor.advance(end);
        }
        Ok(())
    }
}

/// Reads a log in chunks and splits them into lines.
///
/// `buffer[used..]` holds the bytes from `line_start` to `read_to`. Of a line that is too long, it holds only the
/// last chunk, so that memory stays bounded.
struct Cursor {
    line_start: u64,
    read_to: u64,
    buffer: Vec<u8>,
    used: usize,
}

impl Cursor {
    /// The line at `line_start`. It is empty at the end of the file.
    fn peek(&mut self, log: &Log) -> Result<Line<'_>> {
        let mut newline = memchr(b'\n', &self.buffer[self.used..]).map(|at| self.used + at);
        while newline.is_none() && self.read_to < log.stat.size {
            let chunk = log.read(self.read_to, (log.stat.size - self.read_to).min(CHUNK_BYTES) as usize)?;
            if chunk.is_empty() {
                break;
            }
            let overlong = self.read_to - self.line_start > MAX_LINE_BYTES as u64;
            self.buffer.drain(..if overlong { self.buffer.len() } else { self.used });
            self.used = 0;
            newline = memchr(b'\n', &chunk).map(|at| self.buffer.len() + at);
            self.read_to += chunk.len() as u64;
            self.buffer.extend_from_slice(&chunk);
        }
        let stop = newline.map_or(self.buffer.len(), |at| at + 1);
        let end = self.read_to - (self.buffer.len() - stop) as u64;
        let bytes = (end - self.line_start <= MAX_LINE_BYTES as u64).then(|| &self.buffer[self.used..stop]);
        Ok(Line { offset: self.line_start, end, bytes, terminated: newline.is_some() })
    }

    fn advance(&mut self, end: u64) {
        self.line_start = end;
        self.used = self.buffer.len() - (self.read_to - end) as usize;
    }
}
