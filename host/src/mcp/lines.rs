//! Splits input into lines. Unlike `LinesCodec`, it survives an overlong line and keeps its ends,
//! where clients put the request's id.

use std::io;

use tokio_util::bytes::BytesMut;
use tokio_util::codec::Decoder;

const KEPT_BYTES: usize = 128;

pub struct Line {
    pub bytes: Vec<u8>,
    /// It was too long, and its middle is missing.
    pub cut: bool,
}

pub struct Lines {
    max_bytes: usize,
    searched: usize,
    cut: bool,
}

impl Lines {
    pub fn new(max_bytes: usize) -> Self {
        Self { max_bytes, searched: 0, cut: false }
    }
}

impl Decoder for Lines {
    type Item = Line;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Line>> {
        while let Some(at) = memchr::memchr(b'\n', &buffer[self.searched..]) {
            let line = buffer.split_to(std::mem::take(&mut self.searched) + at + 1);
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            let cut = std::mem::take(&mut self.cut);
            if !line.is_empty() {
                return Ok(Some(Line { bytes: line.to_vec(), cut }));
            }
        }
        if buffer.len() > self.max_bytes {
            *buffer = [&buffer[..KEPT_BYTES], &buffer[buffer.len() - KEPT_BYTES..]].concat().as_slice().into();
            self.cut = true;
        }
        self.searched = buffer.len();
        Ok(None)
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Line>> {
        buffer.extend_from_slice(b"\n");
        self.decode(buffer)
    }
}
