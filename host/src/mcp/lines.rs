//! Splits input into lines. Unlike `LinesCodec`, it goes on after a line that is too long. It keeps the start and the
//! end of that line, because clients put the request's id in one of them.

use std::io;

use tokio_util::bytes::BytesMut;
use tokio_util::codec::Decoder;

/// How much is kept of each end of a line that is too long.
const KEPT_BYTES: usize = 128;

pub struct Line {
    pub bytes: Vec<u8>,
    /// Whether it was too long, so that its middle is missing.
    pub is_truncated: bool,
}

pub struct Lines {
    max_bytes: usize,
    /// How much of the buffer is known to hold no line feed.
    searched: usize,
    /// Whether the line that is being read has lost its middle.
    is_truncated: bool,
}

impl Lines {
    pub fn new(max_bytes: usize) -> Self {
        Self { max_bytes, searched: 0, is_truncated: false }
    }
}

impl Decoder for Lines {
    type Item = Line;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Line>> {
        while let Some(at) = memchr::memchr(b'\n', &buffer[self.searched..]) {
            let line = buffer.split_to(std::mem::take(&mut self.searched) + at + 1);
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            let is_truncated = std::mem::take(&mut self.is_truncated);
            if !line.is_empty() {
                return Ok(Some(Line { bytes: line.to_vec(), is_truncated }));
            }
        }
        if buffer.len() > self.max_bytes {
            *buffer = [&buffer[..KEPT_BYTES], &buffer[buffer.len() - KEPT_BYTES..]].concat().as_slice().into();
            self.is_truncated = true;
        }
        self.searched = buffer.len();
        Ok(None)
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Line>> {
        buffer.extend_from_slice(b"\n");
        self.decode(buffer)
    }
}
