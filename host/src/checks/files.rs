//! A room's directory in `checks/`.
//!
//! `check.json` describes the last check. Its output is in `output-ID/`, in pieces that are named for the offset at
//! which they start. Old pieces are deleted, so that the end of the output is kept however long it is.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::platform;

const CHECKS_DIR: &str = "checks";
const RECORD_FILE: &str = "check.json";
const OUTPUT_PREFIX: &str = "output-";

/// What a check is of.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Subject {
    /// With none, the team's branch is checked alone.
    pub tasks: Vec<String>,
    pub is_second_try: bool,
    /// The room's edition when the check began. The output must not be shown once that has changed, since the room may
    /// have been redacted or made anew from another machine.
    pub edition: String,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Setup,
    Check,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Passed,
    Failed,
    Interrupted,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    /// When it began, in milliseconds since 1970. This also tells it from other checks.
    pub began_ms: i64,
    #[serde(flatten)]
    pub subject: Subject,
    pub stage: Stage,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    /// Absent while it runs, and if its queue was killed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended_ms: Option<i64>,
}

/// A part of a check's output. Offsets count its bytes as they were stored.
#[derive(Serialize)]
pub struct Output {
    pub from: u64,
    pub to: u64,
    pub text: String,
}

#[derive(Clone)]
pub struct CheckFiles {
    dir: PathBuf,
}

impl CheckFiles {
    /// The name must be that of a room, which makes it safe in a path.
    pub fn of(data_dir: &Path, room: &str) -> Self {
        Self { dir: data_dir.join(CHECKS_DIR).join(platform::usable_file_name(&room.to_ascii_lowercase())) }
    }

    /// Whether a queue has run on this machine.
    pub fn exist(&self) -> bool {
        self.dir.is_dir()
    }

    /// A queue calls this when it starts. A check that seems to be running was cut off by a kill.
    pub fn take_over(&self) -> io::Result<()> {
        platform::create_private_dir(&self.dir)?;
        match self.last_check() {
            Some(check) if check.outcome.is_none() => {
                self.write(&Check { outcome: Some(Outcome::Interrupted), ..check })
            }
            _ => Ok(()),
        }
    }

    pub fn last_check(&self) -> Option<Check> {
        serde_json::from_slice(&fs::read(self.dir.join(RECORD_FILE)).ok()?).ok()
    }

    pub(super) fn write(&self, check: &Check) -> io::Result<()> {
        let mut file = NamedTempFile::new_in(&self.dir)?;
        serde_json::to_writer(&mut file, check)?;
        // On Windows, `persist` would fail whenever the page is reading the record.
        let staged = file.into_temp_path().keep()?;
        platform::rename(&staged, &self.dir.join(RECORD_FILE)).inspect_err(|_| _ = fs::remove_file(&staged))
    }

    pub(super) fn output_dir(&self, check: &Check) -> PathBuf {
        self.dir.join(format!("{OUTPUT_PREFIX}{}", check.began_ms))
    }

    /// The output from `offset` on, or from as near to that as it is kept. Gives `None` if it has been erased.
    pub fn output(&self, check: &Check, offset: u64) -> io::Result<Option<Output>> {
        let dir = self.output_dir(check);
        let Some(entries) = unless_missing(fs::read_dir(&dir))? else { return Ok(None) };
        let mut starts =
            Vec::<u64>::from_iter(entries.flatten().filter_map(|piece| piece.file_name().to_str()?.parse().ok()));
        starts.sort();
        starts.drain(..starts.partition_point(|start| *start <= offset).saturating_sub(1));

        let (mut from, mut bytes) = (offset, Vec::new());
        for start in starts {
            let Some(piece) = unless_missing(fs::read(dir.join(start.to_string())))? else { continue };
            if start > from + bytes.len() as u64 {
                (from, bytes) = (start, Vec::new());
            }
            bytes.extend(piece.get(from.saturating_sub(start) as usize..).unwrap_or_default());
        }
        // The last character may be half written. An offset that no answer has given may be within one too.
        let unfinished = bytes.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        bytes.truncate(bytes.len() - unfinished);
        Ok(Some(Output { from, to: from + bytes.len() as u64, text: String::from_utf8_lossy(&bytes).into_owned() }))
    }

    /// Whether any output is kept.
    pub fn has_output(&self) -> bool {
        self.last_check().is_some_and(|check| self.output_dir(&check).exists())
    }

    /// Nothing more is kept of a check that is under way, since it may print the same words again.
    pub fn erase_output(&self) -> io::Result<()> {
        for entry in unless_missing(fs::read_dir(&self.dir))?.into_iter().flatten() {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(OUTPUT_PREFIX) {
                remove(&entry.path())?;
            }
        }
        Ok(())
    }

    pub fn erase_all(&self) -> io::Result<()> {
        remove(&self.dir)
    }
}

/// A running check may add a piece while its directory is being emptied.
fn remove(dir: &Path) -> io::Result<()> {
    loop {
        match fs::remove_dir_all(dir) {
            Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => {}
            outcome => return unless_missing(outcome).map(drop),
        }
    }
}

pub(super) fn unless_missing<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}
