//! The slots and staged files that the log has moved past.
//!
//! Their writers were killed, or could not remove them because someone had them open. They hold copies of messages.

use super::open::{PENDING, pending};
use super::{Folder, Log};
use crate::model::error::Result;

impl Log<'_> {
    /// Removes what it can of the files up to and including the generation and offset in `passed`.
    pub(super) fn sweep(&self, passed: (u64, u64)) {
        for path in self.leftovers(passed).unwrap_or_default() {
            self.folder.disk.discard(&path);
        }
    }

    pub fn sweep_earlier_generations(&self) {
        if let Some(previous) = self.generation.number.checked_sub(1) {
            self.sweep((previous, u64::MAX));
        }
    }

    /// Fails unless every copy of what earlier generations held is gone.
    pub fn erase_earlier_generations(&self) -> Result<()> {
        let Some(previous) = self.generation.number.checked_sub(1) else { return Ok(()) };
        let own_mark = self.generation.replacements.first().map(|staged| mark(staged));
        for path in self.leftovers((previous, u64::MAX))? {
            if Some(mark(&path)) == own_mark {
                // This is only another name for the log, which Windows keeps for as long as the log is open.
                self.folder.disk.discard(&path);
            } else {
                self.folder.erase(&path)?;
            }
        }
        Ok(())
    }

    fn leftovers(&self, passed: (u64, u64)) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for file in self.folder.disk.list_if_present(PENDING)? {
            if let [name, generation, offset, ..] = file.split('-').collect::<Vec<_>>()[..]
                && let (Ok(generation), Ok(offset)) = (generation.parse(), offset.parse())
                && name == self.paths.name
                && (generation, offset) <= passed
            {
                paths.push(pending(&file));
            }
        }
        Ok(paths)
    }
}

/// Removes the draft that a staged log was linked from. Once it is the log and is open, Windows would refuse that.
pub(super) fn discard_other_names(folder: Folder, staged: &str) {
    for file in folder.disk.list(PENDING).unwrap_or_default() {
        let path = pending(&file);
        if mark(&path) == mark(staged) && path != staged {
            folder.disk.discard(&path);
        }
    }
}

/// The random end of a staged file's name. A draft shares it with all the links that were made to that draft.
pub(super) fn mark(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(_, mark)| mark)
}
