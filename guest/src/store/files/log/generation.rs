//! The file that says how often a log has been replaced. Renaming a new one into place commits a replacement.

use serde::{Deserialize, Serialize};

use super::disk::{Disk, found};
use super::leftovers::discard_other_names;
use super::open::pending;
use super::{Folder, LogPaths};
use crate::model::error::{Error, Result};

/// A process that was paused looks for its replacement among these, to learn whether others completed it.
const REMEMBERED_REPLACEMENTS: usize = 16;

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Generation {
    pub number: u64,
    /// The highest `seq` of earlier generations.
    pub last_seq: u64,
    /// The names of the staged files that most recently became the log, newest first.
    pub replacements: Vec<String>,
    #[serde(flatten)]
    pub carried_over: CarriedOver,
}

/// What a generation takes over from the one before. The log stores this for its user, and does not interpret it.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CarriedOver {
    /// The names of the files of kept facts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<String>,
    /// The oldest generation whose attachments are still referred to. `None` stands for this generation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attachments_from: Option<u64>,
}

impl Generation {
    pub fn read(disk: &(dyn Disk + 'static), paths: &LogPaths) -> Result<Self> {
        Ok(disk.read_json(paths.generation)?.unwrap_or_default())
    }

    pub fn next(&self, replacement: &str, last_seq: u64, carried_over: CarriedOver) -> Self {
        let earlier = self.replacements.iter().take(REMEMBERED_REPLACEMENTS - 1).cloned();
        Self {
            number: self.number + 1,
            last_seq,
            carried_over,
            replacements: [replacement.into()].into_iter().chain(earlier).collect(),
        }
    }

    /// Puts this generation's log in place. The staged file has a unique name, so however many
    /// processes try, and however late, the rename happens once.
    ///
    /// The caller must have closed the old log. On Windows this waits until everyone else has too. Our own processes
    /// soon do, because each of them comes here as soon as it sees the new generation.
    pub fn install(&self, folder: Folder, paths: &LogPaths) -> Result<()> {
        let Folder { disk, name, .. } = folder;
        let Some(staged) = self.replacements.first().map(|name| pending(name)) else { return Ok(()) };
        if found(disk.stat(&staged))?.is_some() {
            disk.sync_dir_entry(paths.generation);
            discard_other_names(folder, &staged);
            found(folder.rename(&staged, paths.log)).map_err(|error| {
                Error::storage(format!(
                    "cannot replace {name}/{}: {error}. Nothing is lost, and the room works again once that file can be replaced",
                    paths.log
                ))
            })?;
            disk.sync_dir_entry(paths.log);
        }
        Ok(())
    }
}
