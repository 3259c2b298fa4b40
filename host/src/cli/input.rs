//! Reads what a command is given in a file or on stdin.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};

/// The argument that stands for stdin.
pub const STDIN: &str = "-";

/// This is more than the component accepts, so input that is cut off here is still refused as too long.
const MAX_READ_BYTES: u64 = 2 << 20;

/// Opens a file, or stdin if the path is [`STDIN`].
pub fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    if path == STDIN { Ok(Box::new(io::stdin())) } else { Ok(Box::new(File::open(path)?)) }
}

/// Reads the text of a message or an attachment.
pub fn read_text(path: &Path) -> Result<String> {
    let text = open(path).and_then(|source| io::read_to_string(source.take(MAX_READ_BYTES)));
    text.with_context(|| format!("cannot send {}, which must be UTF-8 text of up to 1 MiB", path.display()))
}

/// Reads the file given with `--attach`, if there is one.
pub fn read_attachment(path: Option<&Path>) -> Result<Option<String>> {
    path.map(read_text).transpose()
}

/// Reads bytes that are to be compared with attachments.
pub fn read_stdin_bytes() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().take(MAX_READ_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
