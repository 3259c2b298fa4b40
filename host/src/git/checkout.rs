//! Finding the repository that a path is in.
//!
//! This reads git's files, because starting git would take longer than all the rest of a hook.

use std::fs;
use std::path::{Path, PathBuf};

/// A directory with a `.git` in it: a repository's main worktree, or one that was added to it.
pub struct Checkout<'a> {
    pub root: &'a Path,
}

impl<'a> Checkout<'a> {
    /// The innermost checkout that holds `path`, which need not exist.
    pub fn around(path: &'a Path) -> Option<Self> {
        Self::all_around(path).next()
    }

    fn all_around(path: &'a Path) -> impl Iterator<Item = Self> {
        path.ancestors().filter(|dir| dir.join(".git").exists()).map(|root| Self { root })
    }

    /// The directory in which git keeps this checkout's `HEAD`. `None` if its `.git` leads to no repository.
    fn git_dir(&self) -> Option<PathBuf> {
        let dot_git = self.root.join(".git");
        let git_dir = read_pointer(&dot_git, "gitdir:").unwrap_or(dot_git);
        git_dir.join("HEAD").is_file().then_some(git_dir)
    }
}

/// The git directory that all worktrees of the repository around `path` share.
pub fn shared_dir_around(path: &Path) -> Option<PathBuf> {
    let git_dir = Checkout::all_around(path).find_map(|checkout| checkout.git_dir())?;
    let shared_dir = read_pointer(&git_dir.join("commondir"), "").unwrap_or(git_dir);
    shared_dir.canonicalize().ok()
}

/// Reads a file that holds `prefix` and a path, which may be relative to the file's directory.
fn read_pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = fs::read_to_string(file).ok()?;
    let target = text.strip_prefix(prefix)?.trim();
    Some(file.parent()?.join(target))
}
