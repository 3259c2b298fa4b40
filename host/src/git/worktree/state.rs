//! What we know of a worktree that git does not. It lasts over a kill, and only the worktree's owner writes it.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::git::files;

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct State {
    /// A small number that no other worktree has, from 1.
    pub slot: u32,
    pub making: Making,
    /// The branch that this worktree holds, which no other may take.
    pub branch: Option<String>,
    /// Whether the files are that branch's. They are nobody's while they are being changed to another commit's.
    pub has_arrived: bool,
    /// Whether the branch may have a draft, which must go once there are no unfinished edits.
    pub has_draft: bool,
    /// Whether an agent may have worked here since the files were last saved.
    pub is_lent: bool,
    /// The files and folders that are never committed: copies of the user's, and what the set-up made.
    pub local: BTreeSet<String>,
    /// Those of them that may be only half copied.
    pub being_copied: Vec<String>,
    pub is_cloning_submodules: bool,
    pub last_setup: Option<Stamp>,
    /// Present while a set-up runs.
    pub before_setup: Option<BeforeSetup>,
    /// The commit that a check is running on. Whatever differs from it is that check's output.
    pub being_checked: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Making {
    /// If the worktree exists, someone else has made it.
    #[default]
    NotBegun,
    /// Nobody has worked in it yet.
    Begun,
    Done,
}

/// What a set-up that has succeeded depended on.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Stamp {
    pub command: String,
    /// A digest of the manifests and lock files.
    pub manifests: String,
}

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct BeforeSetup {
    pub tree: String,
    /// The files and folders that were there and are not in that tree.
    pub ignored: BTreeSet<String>,
}

impl State {
    pub fn read(path: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(path).ok()?).ok()
    }

    /// Every worktree's name and state.
    pub fn of_all(dir: &Path) -> impl Iterator<Item = (String, Self)> + use<> {
        files::entries(dir).filter_map(|path| {
            let name = path.file_name()?.to_str()?.strip_suffix(".json")?;
            Some((name.into(), Self::read(&path)?))
        })
    }

    pub fn update(&mut self, path: &Path, change: impl FnOnce(&mut Self)) -> Result<()> {
        let mut changed = self.clone();
        change(&mut changed);
        if changed != *self {
            files::replace(path, serde_json::to_vec(&changed)?)?;
            *self = changed;
        }
        Ok(())
    }

    pub fn is_local(&self, path: &str) -> bool {
        self.local.contains(path) || path.match_indices('/').any(|(end, _)| self.local.contains(&path[..end]))
    }
}
