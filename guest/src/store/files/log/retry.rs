//! Retrying a write that lost a race, in such a way that fast writers do not starve a slow one.
//!
//! A writer that keeps losing creates a priority file, and the others hold back while that exists. This is only for
//! fairness: the safety of a write never depends on it.

use std::cell::Cell;

use super::disk::Access;
use super::{Folder, LogPaths};
use crate::model::error::{Error, Result};

const ASK_FOR_PRIORITY_AFTER_MS: u64 = 20;
/// A writer that has had priority for this long is taken to be dead or paused.
const PRIORITY_MS: u64 = 200;
/// A write gets this many attempts even after its time-out, because its process may have been paused meanwhile.
const MIN_ATTEMPTS: u32 = 8;

/// Tracks the attempts of one call to write to one log.
pub struct WriteRetry<'a> {
    folder: Folder<'a>,
    paths: &'static LogPaths,
    started_ms: Cell<Option<u64>>,
    conflicts: Cell<u32>,
    has_priority: Cell<bool>,
}

impl<'a> WriteRetry<'a> {
    pub fn new(folder: Folder<'a>, paths: &'static LogPaths) -> Self {
        Self { folder, paths, started_ms: Cell::new(None), conflicts: Cell::new(0), has_priority: Cell::new(false) }
    }

    /// Waits while another writer has priority. Call it before each attempt.
    pub fn back_off(&self) {
        if self.started_ms.get().is_none() {
            self.started_ms.set(Some(self.folder.runtime.now_ms()));
        }
        if !self.has_priority.get() {
            hold_back(self.folder, self.paths.priority_file);
        }
    }

    /// Records that another writer came first, and fails once it is time to give up.
    pub fn record_conflict(&self) -> Result<()> {
        let Folder { disk, runtime, name } = self.folder;
        self.conflicts.set(self.conflicts.get() + 1);
        let waited_ms = self.started_ms.get().map_or(0, |started| runtime.now_ms().saturating_sub(started));
        if waited_ms > runtime.settings.lock_timeout_ms && self.conflicts.get() >= MIN_ATTEMPTS {
            return Err(Error::storage(format!(
                "other writers kept {name}/{} busy for {waited_ms} ms; nothing was written, try again",
                self.paths.log
            )));
        }
        if waited_ms >= ASK_FOR_PRIORITY_AFTER_MS && !self.has_priority.get() {
            self.has_priority.set(disk.open(self.paths.priority_file, Access::Create).is_ok());
        }
        Ok(())
    }
}

/// Waits while a priority file exists, and removes one that has expired.
pub fn hold_back(Folder { disk, runtime, .. }: Folder, priority_file: &str) {
    // Each pause takes about a millisecond.
    for _ in 0..PRIORITY_MS {
        let Ok(stat) = disk.stat(priority_file) else { return };
        let age_ms = runtime.now_ms().abs_diff(stat.modified_ns / 1_000_000);
        if age_ms > PRIORITY_MS {
            disk.discard(priority_file);
            return;
        }
        runtime.pause();
    }
}

impl Drop for WriteRetry<'_> {
    fn drop(&mut self) {
        if self.has_priority.get() {
            self.folder.disk.discard(self.paths.priority_file);
        }
    }
}
