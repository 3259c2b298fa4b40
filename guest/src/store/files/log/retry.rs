//! Retrying a write that lost a race, in such a way that fast writers do not starve a slow one.
//!
//! A writer that keeps losing asks for [`Priority`], and the others hold back meanwhile.

use std::cell::Cell;

use super::{Folder, LogPaths, Priority, hold_back};
use crate::model::error::{Error, Result};

const ASK_FOR_PRIORITY_AFTER_MS: u64 = 20;
/// A write gets this many attempts even after its time-out, because its process may have been paused meanwhile.
const MIN_ATTEMPTS: u32 = 8;

/// Tracks the attempts of one call to write to one log.
pub struct WriteRetry<'a> {
    folder: Folder<'a>,
    paths: &'static LogPaths,
    started_ms: Cell<Option<u64>>,
    conflicts: Cell<u32>,
    priority: Priority<'a>,
}

impl<'a> WriteRetry<'a> {
    pub fn new(folder: Folder<'a>, paths: &'static LogPaths) -> Self {
        let priority = Priority::new(folder, paths.priority_file);
        Self { folder, paths, started_ms: Cell::new(None), conflicts: Cell::new(0), priority }
    }

    /// Waits while another writer has priority. Call it before each attempt.
    pub fn back_off(&self) {
        if self.started_ms.get().is_none() {
            self.started_ms.set(Some(self.folder.runtime.now_ms()));
        }
        if !self.priority.is_held() {
            hold_back(self.folder, self.paths.priority_file);
        }
    }

    /// Records that another writer came first, and fails once it is time to give up.
    pub fn record_conflict(&self) -> Result<()> {
        let Folder { runtime, name, .. } = self.folder;
        self.conflicts.set(self.conflicts.get() + 1);
        let waited_ms = self.started_ms.get().map_or(0, |started| runtime.now_ms().saturating_sub(started));
        if waited_ms > runtime.settings.lock_timeout_ms && self.conflicts.get() >= MIN_ATTEMPTS {
            return Err(Error::storage(format!(
                "other writers kept {name}/{} busy for {waited_ms} ms; nothing was written, try again",
                self.paths.log
            )));
        }
        if waited_ms >= ASK_FOR_PRIORITY_AFTER_MS {
            self.priority.ask();
        }
        Ok(())
    }
}
