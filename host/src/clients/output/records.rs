//! Reading the files in which a client records its conversations, for what it does not print.
//!
//! These files are not meant for us. One that is missing or has another form adds nothing.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::Value;

use super::lines::{self, LineSplitter};
use super::usage::{ClientUsage, sum};

/// The paths of all that is in `dir`.
pub fn entries(dir: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The JSON lines of a file, with their long strings cut.
pub fn read(path: &Path) -> impl Iterator<Item = Value> + use<> {
    let mut file = File::open(path).ok().map(BufReader::new);
    let mut splitter = LineSplitter::default();
    let batches = std::iter::from_fn(move || {
        let file = file.as_mut()?;
        let bytes = file.fill_buf().ok().filter(|bytes| !bytes.is_empty())?;
        let length = bytes.len();
        let lines = splitter.push(bytes);
        file.consume(length);
        Some(lines)
    });
    batches.flatten().filter_map(|line| lines::parse(&line))
}

pub fn has_changed(path: &Path, since: Timestamp) -> bool {
    path.metadata().and_then(|file| file.modified()).is_ok_and(|time| time >= since.into())
}

pub fn is_since(line: &Value, since: Timestamp) -> bool {
    let time = line["timestamp"].as_str().and_then(|time| time.parse::<Timestamp>().ok());
    time.is_some_and(|time| time >= since)
}

/// What the messages in `files` have used since that time. `usage_of` gives the id and the usage of a model's message.
/// A message is written again whenever it grows, and only its last form counts.
pub fn usage_of_messages(
    files: impl Iterator<Item = PathBuf>,
    since: Timestamp,
    usage_of: impl Fn(&Value) -> Option<(&Value, ClientUsage)>,
) -> Option<ClientUsage> {
    let mut total = None;
    let mut latest: Option<(Value, ClientUsage)> = None;
    for line in files.filter(|file| has_changed(file, since)).flat_map(|file| read(&file)) {
        if is_since(&line, since)
            && let Some((id, usage)) = usage_of(&line)
            && let Some((earlier_id, earlier)) = latest.replace((id.clone(), usage))
            && earlier_id != *id
        {
            total = Some(sum(total, earlier));
        }
    }
    latest.map(|(_, usage)| sum(total, usage))
}
