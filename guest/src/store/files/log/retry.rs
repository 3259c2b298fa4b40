//! Losing races to write, so that a slow host is not starved by fast ones.
//!
//! A writer that keeps losing asks for right of way with a file, and the others hold back while it is there.
//! This is only courtesy: no write depends on it for safety.

use std::cell::Cell;

use super::disk::Access;
use super::{Folder, Layout};
use crate::model::error::{Error, Result};

const ASK_FOR_WAY_AFTER_MS: u64 = 20;
/// After this long, whoever has right of way is taken to be dead or paused.
const WAY_MS: u64 = 200;
/// A process that was paused past its timeout still gets a fair try.
const MIN_ATTEMPTS: u32 = 8;

/// All the attempts of one call on one log.
pub struct Contest<'a> {
    folder: Folder<'a>,
    layout: &'static Layout,
    started_ms: Cell<Option<u64>>,
    losses: Cell<u32>,
    has_way: Cell<bool>,
}

impl<'a> Contest<'a> {
    pub fn new(folder: Folder<'a>, layout: &'static Layout) -> Self {
        let (started_ms, losses, has_way) = Default::default();
        Self { folder, layout, started_ms, losses, has_way }
    }

    /// Comes before each attempt.
    pub fn give_way(&self) {
        let Folder { disk, runtime, .. } = self.folder;
        self.started_ms.set(self.started_ms.get().or_else(|| Some(runtime.now_ms())));
        for _ in (0..WAY_MS).filter(|_| !self.has_way.get()) {
            match disk.stat(self.layout.right_of_way) {
                Err(_) => return,
                Ok(stat) if runtime.now_ms().abs_diff(stat.modified_ns / 1_000_000) > WAY_MS => {
                    return disk.discard(self.layout.right_of_way);
                }
                Ok(_) => runtime.pause(),
            }
        }
    }

    /// Notes a lost attempt, and fails once it is time to give up.
    pub fn lose(&self) -> Result<()> {
        let Folder { disk, runtime, name } = self.folder;
        self.losses.set(self.losses.get() + 1);
        let waited_ms = self.started_ms.get().map_or(0, |started| runtime.now_ms().saturating_sub(started));
        if waited_ms > runtime.settings.lock_timeout_ms && self.losses.get() >= MIN_ATTEMPTS {
            return Err(Error::storage(format!(
                "other writers kept {name}/{} busy for {waited_ms} ms; nothing was written, try again",
                self.layout.log
            )));
        }
        if waited_ms >= ASK_FOR_WAY_AFTER_MS && !self.has_way.get() {
            self.has_way.set(disk.open(self.layout.right_of_way, Access::Create).is_ok());
        }
        Ok(())
    }
}

impl Drop for Contest<'_> {
    fn drop(&mut self) {
        if self.has_way.get() {
            self.folder.disk.discard(self.layout.right_of_way);
        }
    }
}
