//! Reading the file in which a client records a conversation, one JSON value a line.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

/// The size in bytes, or 0 for a transcript that the client has not written yet.
pub fn size(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}

/// The lines from `offset` on. A transcript that cannot be read has none.
pub fn lines_from(path: &Path, offset: u64) -> impl Iterator<Item = String> + use<> {
    let reader = open_at(path, offset).ok();
    let lines = reader.into_iter().flat_map(|reader| reader.split(b'\n')).map_while(Result::ok);
    lines.map(|line| String::from_utf8_lossy(&line).into_owned())
}

/// Whether Codex has recorded, from `offset` on, an input to its model that contains `text`.
pub fn has_model_input(path: &Path, offset: u64, text: &str) -> bool {
    lines_from(path, offset).any(|line| line.contains(r#""type":"response_item""#) && line.contains(text))
}

fn open_at(path: &Path, offset: u64) -> io::Result<BufReader<File>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    Ok(BufReader::new(file))
}
