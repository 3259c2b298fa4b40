//! How often a log has been replaced. Renaming this file into place is what commits a replacement.

use serde::{Deserialize, Serialize};

use super::Layout;
use super::disk::{Disk, found};
use super::open::pending;
use crate::model::error::Result;

/// Enough for a paused process to learn that its replacement was made by others.
const REMEMBERED_REPLACEMENTS: usize = 16;

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Generation {
    pub number: u64,
    /// The highest `seq` of earlier generations.
    pub last_seq: u64,
    /// The staged files that recently became the log, newest first.
    pub replacements: Vec<String>,
    #[serde(flatten)]
    pub inheritance: Inheritance,
}

/// What a generation takes over from the one before. The log itself only keeps it.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Inheritance {
    /// Files of facts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<String>,
    /// The oldest generation whose attachments are still named, unless that is this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attachments_from: Option<u64>,
}

impl Generation {
    pub fn read(disk: &(dyn Disk + 'static), layout: &Layout) -> Result<Self> {
        Ok(disk.read_json(layout.generation)?.unwrap_or_default())
    }

    pub fn next(&self, replacement: &str, last_seq: u64, inheritance: Inheritance) -> Self {
        let earlier = self.replacements.iter().take(REMEMBERED_REPLACEMENTS - 1).cloned();
        Self {
            number: self.number + 1,
            last_seq,
            inheritance,
            replacements: [replacement.into()].into_iter().chain(earlier).collect(),
        }
    }

    /// Puts this generation's log in place. The staged file has a unique name, so however many
    /// processes try, and however late, the rename happens once.
    pub fn install(&self, disk: &(dyn Disk + 'static), layout: &Layout) -> Result<()> {
        let Some(staged) = self.replacements.first().map(|name| pending(name)) else { return Ok(()) };
        if found(disk.stat(&staged))?.is_some() {
            disk.sync_name(layout.generation);
            found(disk.rename(&staged, layout.log))?;
            disk.sync_name(layout.log);
        }
        Ok(())
    }
}
