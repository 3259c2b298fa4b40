//! Telling a full disk from other failures.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Error, Result, anyhow};

use super::repository::Repository;

/// A disk that cannot take this much counts as full.
const PROBE_BYTES: usize = 1 << 20;

impl Repository {
    pub fn refuse_full_disk(&self) -> Result<()> {
        let is_full = |kind| matches!(kind, ErrorKind::StorageFull | ErrorKind::QuotaExceeded);
        for dir in [&self.worktrees_dir, &self.shared_dir] {
            let probe = tempfile::tempfile_in(dir).and_then(|mut file| file.write_all(&vec![1; PROBE_BYTES]));
            if probe.is_err_and(|error| is_full(error.kind())) {
                return Err(full_disk(dir));
            }
        }
        Ok(())
    }
}

pub(super) fn full_disk(place: &Path) -> Error {
    anyhow!("the disk that holds {} is full. Free some space", place.display())
}
