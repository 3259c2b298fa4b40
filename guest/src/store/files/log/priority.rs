//! Asking other processes to hold back, by creating a *priority file*.
//!
//! This is only for fairness: the safety of a write never depends on it.

use std::cell::Cell;

use super::Folder;

/// Priority lasts for one term, and one more for each byte in its file. Then its holder is taken to be dead or paused.
const TERM_MS: u64 = 200;
const MAX_TERMS: u64 = 10;

/// One call's request for priority. Dropping it withdraws the request.
pub struct Priority<'a> {
    folder: Folder<'a>,
    file: &'a str,
    held_since_ms: Cell<Option<u64>>,
    terms: Cell<u64>,
}

impl<'a> Priority<'a> {
    pub fn new(folder: Folder<'a>, file: &'a str) -> Self {
        Self { folder, file, held_since_ms: Cell::new(None), terms: Cell::new(1) }
    }

    pub fn is_held(&self) -> bool {
        self.held_since_ms.get().is_some()
    }

    /// Takes priority if it is free. If ours has run out, the machine is slow, so this asks for twice the time that passed.
    pub fn ask(&self) {
        let Folder { disk, runtime, .. } = self.folder;
        if let Some(since_ms) = self.held_since_ms.get() {
            let held_ms = runtime.now_ms().abs_diff(since_ms);
            if held_ms <= self.terms.get() * TERM_MS {
                return;
            }
            self.terms.set((2 * held_ms / TERM_MS).min(MAX_TERMS));
            hold_back(self.folder, self.file);
        }
        let further_terms = vec![b'+'; self.terms.get() as usize - 1];
        let is_ours = disk.create_file(self.file, &further_terms, false).is_ok();
        self.held_since_ms.set(is_ours.then(|| runtime.now_ms()));
    }
}

impl Drop for Priority<'_> {
    fn drop(&mut self) {
        if self.is_held() {
            self.folder.disk.discard(self.file);
        }
    }
}

/// Waits while a priority file exists, and removes one that has run out.
pub fn hold_back(Folder { disk, runtime, .. }: Folder, file: &str) {
    // Each pause takes about a millisecond. They are counted, because others may take priority one after another.
    for pauses in 0.. {
        let Ok(stat) = disk.stat(file) else { return };
        let lasts_ms = stat.size.saturating_add(1).min(MAX_TERMS) * TERM_MS;
        let age_ms = runtime.now_ms().abs_diff(stat.modified_ns / 1_000_000);
        if age_ms > lasts_ms {
            disk.discard(file);
            return;
        }
        if pauses >= lasts_ms {
            return;
        }
        runtime.pause();
    }
}
