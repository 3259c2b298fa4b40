//! Writing down one check as it goes. A failure to do so never fails the check.

use std::fs::{self, File};
use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jiff::Timestamp;

use super::files::{Check, CheckFiles, Outcome, Stage, Subject, unless_missing};
use super::text::Pending;
use crate::minor_failures::tolerate;
use crate::platform;
use crate::platform::shell::Listener;

const WRITE_EVERY: Duration = Duration::from_millis(200);
/// A piece is full at this size. Only the last full one is kept.
const PIECE_BYTES: u64 = 128 << 10;

/// If it is dropped before [`Recording::end`], the check is recorded as interrupted.
pub struct Recording {
    files: CheckFiles,
    check: Check,
    pending: Arc<Mutex<Pending>>,
    full_piece: Option<u64>,
    piece: u64,
    written: u64,
    /// After a failure nothing more is written, since the offsets would be wrong.
    has_failed: bool,
}

impl Recording {
    pub fn begin(files: &CheckFiles, subject: Subject, stage: Stage) -> Self {
        let check =
            Check { began_ms: Timestamp::now().as_millisecond(), subject, stage, outcome: None, ended_ms: None };
        let begun = files.erase_output().and_then(|()| platform::create_private_dir(&files.output_dir(&check)));
        let has_failed = tolerate("keep a check's output", begun).is_none();
        let (files, pending) = (files.clone(), Arc::default());
        let recording = Self { files, check, pending, full_piece: None, piece: 0, written: 0, has_failed };
        recording.save();
        recording
    }

    pub fn enter(&mut self, stage: Stage) {
        self.check.stage = stage;
        self.save();
    }

    /// Runs a command, and keeps what it gives to the listener.
    pub async fn follow<F: Future>(&mut self, run: impl FnOnce(Listener) -> F) -> F::Output {
        let pending = self.pending.clone();
        let running = run(Box::new(move |bytes| pending.lock().expect("nothing panics under this lock").add(bytes)));
        let writing = async {
            loop {
                tokio::time::sleep(WRITE_EVERY).await;
                self.write_pending(false);
            }
        };
        let outcome = tokio::select! { outcome = running => outcome, never = writing => never };
        self.write_pending(true);
        outcome
    }

    pub fn end(mut self, outcome: Outcome) {
        self.check.outcome = Some(outcome);
    }

    fn save(&self) {
        tolerate("record a check", unless_missing(self.files.write(&self.check)));
    }

    fn write_pending(&mut self, is_last: bool) {
        let text = self.pending.lock().expect("nothing panics under this lock").take(is_last);
        if !text.is_empty() && !self.has_failed {
            // The directory is missing once it has been erased.
            self.has_failed = tolerate("keep a check's output", unless_missing(self.append(&text))).flatten().is_none();
        }
    }

    fn append(&mut self, text: &str) -> io::Result<()> {
        let dir = self.files.output_dir(&self.check);
        if self.written - self.piece >= PIECE_BYTES {
            if let Some(old) = self.full_piece.replace(self.piece) {
                fs::remove_file(dir.join(old.to_string()))?;
            }
            self.piece = self.written;
        }
        File::options().append(true).create(true).open(dir.join(self.piece.to_string()))?.write_all(text.as_bytes())?;
        self.written += text.len() as u64;
        Ok(())
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.check.outcome.get_or_insert(Outcome::Interrupted);
        self.check.ended_ms = Some(Timestamp::now().as_millisecond());
        self.save();
    }
}
