//! Reading a journal from its end, a bounded page at a time, for a reader who shows only the latest lines.

use std::io;

use serde::Serialize;

use super::line::Line;
use super::reader::{CHUNK_BYTES, Position, Reader, read_chunk};

const MAX_LINES: usize = 200;

/// The part of a journal whose last lines are wanted.
#[derive(Clone, Copy)]
pub enum Span {
    /// All of the newest file, or what follows this position if it is in that file.
    After(Position),
    Before(Position),
}

/// Lines of one file. Erasing a journal begins a new file, so a reader who is given another one than it was following
/// must drop what it has.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    lines: Vec<PlacedLine>,
    start: Position,
    end: Position,
    has_earlier: bool,
}

#[derive(Serialize)]
struct PlacedLine {
    at: Position,
    #[serde(flatten)]
    line: Line,
}

impl Reader {
    pub fn page(&self, span: Span) -> io::Result<Page> {
        let numbers = self.files.numbers()?;
        let length = |file| self.files.path(file).metadata().map_or(0, |file| file.len());
        let bounds = match span {
            Span::After(position) => numbers.last().map(|&newest| {
                let is_followed = position.file == newest && position.offset <= length(newest);
                (newest, if is_followed { position.offset } else { 0 }, length(newest))
            }),
            Span::Before(Position { file, offset: 0 }) => {
                numbers.iter().rfind(|number| **number < file).map(|&earlier| (earlier, 0, length(earlier)))
            }
            Span::Before(Position { file, offset }) => Some((file, 0, offset.min(length(file)))),
        };
        let Some((file, from, to)) = bounds else { return Ok(Page::default()) };
        let page = self.last_lines(file, from, to)?;
        Ok(Page { has_earlier: page.start.offset > 0 || numbers.iter().any(|number| *number < file), ..page })
    }

    fn last_lines(&self, file: u32, from: u64, to: u64) -> io::Result<Page> {
        let chunk_start = from.max(to.saturating_sub(CHUNK_BYTES));
        let mut chunk = read_chunk(&self.files.path(file), chunk_start)?;
        chunk.truncate(to.saturating_sub(chunk_start) as usize);

        let mut lines = Vec::new();
        let mut offset = chunk_start;
        // A line without its end is still being written. The rest of one that began before the chunk does not parse.
        for bytes in chunk.split_inclusive(|byte| *byte == b'\n').filter(|bytes| bytes.ends_with(b"\n")) {
            if let Ok(line) = serde_json::from_slice(bytes) {
                lines.push(PlacedLine { at: Position { file, offset }, line });
            }
            offset += bytes.len() as u64;
        }
        let is_whole = chunk_start == from && lines.len() <= MAX_LINES;
        lines.drain(..lines.len().saturating_sub(MAX_LINES));
        let start = match lines.first() {
            Some(first) if !is_whole => first.at,
            _ => Position { file, offset: chunk_start },
        };
        Ok(Page { lines, start, end: Position { file, offset }, has_earlier: false })
    }
}
