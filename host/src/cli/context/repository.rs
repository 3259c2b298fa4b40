//! Where a git repository keeps its own rooms: in the git directory that all its worktrees share.

use std::path::{Path, PathBuf};

use crate::git::Checkout;

const DIR_NAME: &str = "agent-rooms";

/// Gives the data directory of the repository around `dir`, whether or not `init` has made it yet. A submodule uses
/// that of its superproject, unless it has one already.
pub fn data_dir(dir: &Path) -> Option<PathBuf> {
    let project = Checkout::of_repository_around(dir)?.project(|git_dir| git_dir.join(DIR_NAME).is_dir());
    Some(project.shared_dir()?.join(DIR_NAME))
}

pub fn is_data_dir_of_missing_repository(dir: &Path) -> bool {
    dir.ends_with(Path::new(".git").join(DIR_NAME)) && dir.parent().is_some_and(|git_dir| !git_dir.exists())
}
