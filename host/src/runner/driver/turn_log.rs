//! The copy of what a client prints in one turn. Of a flood it keeps the beginning and the end.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufWriter, Write};

use crate::minor_failures::tolerate;

const HEAD_BYTES: usize = 16 << 20;
const TAIL_BYTES: usize = 256 << 10;

pub struct TurnLog {
    /// This is `None` once a write has failed. A full disk must not end a turn.
    file: Option<BufWriter<File>>,
    head_bytes: usize,
    tail: VecDeque<u8>,
    bytes_left_out: u64,
}

impl TurnLog {
    pub fn new(file: File) -> Self {
        Self { file: Some(BufWriter::new(file)), head_bytes: 0, tail: VecDeque::new(), bytes_left_out: 0 }
    }

    pub fn add(&mut self, line: &str) {
        if self.head_bytes < HEAD_BYTES {
            self.head_bytes += line.len() + 1;
            self.write(|file| writeln!(file, "{line}"));
            return;
        }
        self.tail.extend(line.as_bytes());
        self.tail.push_back(b'\n');
        let excess = self.tail.len().saturating_sub(TAIL_BYTES);
        self.tail.drain(..excess);
        self.bytes_left_out += excess as u64;
    }

    pub fn flush(&mut self) {
        self.write(BufWriter::flush);
    }

    pub fn finish(mut self) {
        let tail = Vec::from(std::mem::take(&mut self.tail));
        let left_out = self.bytes_left_out;
        if left_out > 0 {
            self.write(|file| writeln!(file, "--- {left_out} bytes are left out"));
        }
        // The tail may begin in the middle of a character.
        self.write(|file| file.write_all(String::from_utf8_lossy(&tail).as_bytes()));
        self.flush();
    }

    fn write(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> std::io::Result<()>) {
        if let Some(file) = &mut self.file
            && tolerate("write an agent's log", write(file)).is_none()
        {
            self.file = None;
        }
    }
}
