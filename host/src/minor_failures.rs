//! Failures that must not fail the call in which they happen, such as a sign of life that could not be written.
//!
//! They are written to a small file in the data directory, where `doctor` finds them.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

const FILE_NAME: &str = "minor-failures.log";

/// A log that has grown beyond this is begun again, so that a failure which repeats cannot fill the disk.
const MAX_BYTES: u64 = 64 << 10;

static LOG_PATH: OnceLock<PathBuf> = OnceLock::new();

/// Until this is called nothing is written, so a program that embeds the library gets no file that it did not ask for.
pub fn log_in(data_dir: &Path) {
    LOG_PATH.get_or_init(|| log_path(data_dir));
}

/// Each line of this file is a time, a space, and what failed.
pub fn log_path(data_dir: &Path) -> PathBuf {
    data_dir.join(FILE_NAME)
}

/// Gives the value of `outcome`, or logs its error and gives `None`.
///
/// `action` completes the sentence "could not …". It is fixed text, because nothing erases users' words from the log.
pub fn tolerate<T>(action: &'static str, outcome: Result<T, impl Display>) -> Option<T> {
    let error = match outcome {
        Ok(value) => return Some(value),
        Err(error) => format!("{error:#}").replace(char::is_control, " "),
    };
    if let Some(path) = LOG_PATH.get() {
        // If the log cannot be written either, there is nowhere left to say so.
        let _ = append(path, &format!("{:.0} could not {action}: {error}\n", jiff::Timestamp::now()));
    }
    None
}

fn append(path: &Path, line: &str) -> io::Result<()> {
    if path.metadata().is_ok_and(|log| log.len() > MAX_BYTES) {
        fs::remove_file(path)?;
    }
    File::options().append(true).create(true).open(path)?.write_all(line.as_bytes())
}
