//! Where a git repository keeps its own rooms: in the git directory that all its worktrees share.

use std::fs;
use std::path::{Path, PathBuf};

const DIR_NAME: &str = "agent-rooms";

/// Gives the data directory of the repository around `dir`, whether or not `init` has made it yet.
///
/// This reads git's files, because starting git would take longer than all the rest of a hook.
pub fn data_dir(dir: &Path) -> Option<PathBuf> {
    let git_dir = dir.ancestors().find_map(git_dir_of)?;
    let common_dir = follow_link_file(&git_dir.join("commondir"), "").unwrap_or(git_dir);
    Some(common_dir.canonicalize().ok()?.join(DIR_NAME))
}

pub fn is_data_dir_of_missing_repository(dir: &Path) -> bool {
    dir.ends_with(Path::new(".git").join(DIR_NAME)) && dir.parent().is_some_and(|git_dir| !git_dir.exists())
}

/// In a linked worktree or a submodule, `.git` is a file that names the git directory.
fn git_dir_of(checkout: &Path) -> Option<PathBuf> {
    let dot_git = checkout.join(".git");
    let git_dir = follow_link_file(&dot_git, "gitdir:").unwrap_or(dot_git);
    git_dir.join("HEAD").is_file().then_some(git_dir)
}

/// Reads a file that holds `prefix` and then a path, which may be relative to the file.
fn follow_link_file(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = fs::read_to_string(file).ok()?;
    let target = text.strip_prefix(prefix)?.trim();
    Some(file.parent()?.join(target))
}
