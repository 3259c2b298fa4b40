//! Splitting a client's output into lines, in bounded memory.
//!
//! A line that we need may be very long, as when a result repeats a file that the model was refused to write. So a
//! long line is not dropped. Its strings are cut short as they pass, which leaves it valid JSON.

use std::mem;

use serde_json::Value;

const MAX_STRING_BYTES: usize = 16 << 10;
/// Once a line is this long, its further strings are cut to [`SHORT_STRING_BYTES`].
const CROWDED_LINE_BYTES: usize = 64 << 10;
const SHORT_STRING_BYTES: usize = 300;
/// A line that is still longer than this, or has more values, loses its end. A parsed value takes hundreds of bytes,
/// however short its text.
const MAX_LINE_BYTES: usize = 512 << 10;
const MAX_VALUES: usize = 12_000;
const CUT_MARK: &str = "…";

#[derive(Default)]
pub struct LineSplitter {
    line: Vec<u8>,
    values: usize,
    string: Option<OpenString>,
}

#[derive(Default)]
struct OpenString {
    /// How many more of its bytes are kept.
    room: usize,
    is_cut: bool,
    is_after_backslash: bool,
    /// How many digits of a `\u` escape are still to come.
    digits_left: u8,
}

impl LineSplitter {
    /// Returns the lines that `bytes` completes, without their line breaks.
    pub fn push(&mut self, mut bytes: &[u8]) -> Vec<String> {
        let mut lines = Vec::new();
        while let Some(end) = memchr::memchr(b'\n', bytes) {
            self.extend_line(&bytes[..end]);
            lines.push(self.take_line());
            bytes = &bytes[end + 1..];
        }
        self.extend_line(bytes);
        lines
    }

    /// Returns a last line that has no line break.
    pub fn finish(&mut self) -> Option<String> {
        if self.line.is_empty() { None } else { Some(self.take_line()) }
    }

    fn take_line(&mut self) -> String {
        String::from_utf8_lossy(&mem::take(self).line).into_owned()
    }

    fn extend_line(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if self.line.len() >= MAX_LINE_BYTES || self.values >= MAX_VALUES {
                return;
            }
            match &mut self.string {
                Some(string) if !string.is_closed_by(byte) => string.add(byte, &mut self.line),
                Some(_) => {
                    self.string = None;
                    self.line.push(byte);
                }
                None => self.add_outside_strings(byte),
            }
        }
    }

    fn add_outside_strings(&mut self, byte: u8) {
        match byte {
            b'"' => {
                let room = if self.line.len() < CROWDED_LINE_BYTES { MAX_STRING_BYTES } else { SHORT_STRING_BYTES };
                self.string = Some(OpenString { room, ..OpenString::default() });
            }
            b',' | b'[' | b'{' => self.values += 1,
            _ => {}
        }
        self.line.push(byte);
    }
}

impl OpenString {
    fn is_closed_by(&self, byte: u8) -> bool {
        byte == b'"' && !self.is_after_backslash
    }

    fn add(&mut self, byte: u8, line: &mut Vec<u8>) {
        let is_inside_escape = self.is_after_backslash || self.digits_left > 0;
        if self.room == 0 && !is_inside_escape && !self.is_cut {
            self.is_cut = true;
            line.extend(CUT_MARK.as_bytes());
        }
        if !self.is_cut {
            self.room = self.room.saturating_sub(1);
            line.push(byte);
        }
        self.digits_left = if self.is_after_backslash && byte == b'u' { 4 } else { self.digits_left.saturating_sub(1) };
        self.is_after_backslash = byte == b'\\' && !self.is_after_backslash;
    }
}

/// Whether a string of a parsed line may have lost its end.
pub fn was_cut(text: &str) -> bool {
    text.ends_with(CUT_MARK)
}

/// Gives `None` unless the line is a JSON object.
pub fn parse(line: &str) -> Option<Value> {
    if !line.starts_with('{') {
        return None;
    }
    serde_json::from_str(line).or_else(|_| serde_json::from_str(&without_surrogates(line))).ok()
}

/// A string that was cut, by us or by a client in JavaScript, may end in half of a character, which serde refuses.
fn without_surrogates(line: &str) -> String {
    let mut mended = String::new();
    let mut rest = line;
    while let Some((before, after)) = rest.split_once('\\') {
        mended.push_str(before);
        let code = after.strip_prefix('u').and_then(|digits| u16::from_str_radix(digits.get(..4)?, 16).ok());
        if matches!(code, Some(0xD800..=0xDFFF)) {
            mended.push(char::REPLACEMENT_CHARACTER);
            rest = &after["uD800".len()..];
        } else {
            let mut chars = after.chars();
            mended.push('\\');
            mended.extend(chars.next());
            rest = chars.as_str();
        }
    }
    mended + rest
}
