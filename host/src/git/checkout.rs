//! Finding the repository that a path is in.
//!
//! This reads git's files, because starting git would take longer than all the rest of a hook.

use std::fs;
use std::path::{Path, PathBuf};

use crate::platform::RealPath;

/// A directory with a `.git` in it: a repository's main worktree, one that was added to it, or a submodule.
#[derive(Clone, Copy)]
pub struct Checkout<'a> {
    pub root: &'a Path,
}

impl<'a> Checkout<'a> {
    /// The innermost checkout that holds `path`, which need not exist.
    pub fn around(path: &'a Path) -> Option<Self> {
        Self::all_around(path).next()
    }

    /// Like [`Checkout::around`], but passes over a `.git` that leads to no repository.
    pub fn of_repository_around(path: &'a Path) -> Option<Self> {
        Self::all_around(path).find(|checkout| checkout.git_dir().is_some())
    }

    fn all_around(path: &'a Path) -> impl Iterator<Item = Self> {
        // Codex's sandbox can leave an empty `.git` directory behind, which git too passes over.
        let is_root = |dir: &&Path| dir.join(".git").is_file() || dir.join(".git/HEAD").exists();
        path.ancestors().filter(is_root).map(|root| Self { root })
    }

    /// The project that this checkout belongs to. A submodule belongs to its superproject's, unless `stands_alone` is
    /// true of its [shared directory](Checkout::shared_dir).
    pub fn project(self, stands_alone: impl Fn(&Path) -> bool) -> Self {
        match self.superproject() {
            Some(outer) if !self.shared_dir().is_some_and(|dir| stands_alone(&dir)) => outer.project(stands_alone),
            _ => self,
        }
    }

    /// The checkout that has this one as a submodule.
    fn superproject(self) -> Option<Self> {
        let outer = Self::around(self.root.parent()?)?;
        let place = self.root.strip_prefix(outer.root).ok()?;
        let submodules = fs::read_to_string(outer.root.join(".gitmodules")).ok()?;
        let is_listed = submodule_paths(&submodules).any(|path| Path::new(path) == place);
        if is_listed { Some(outer) } else { None }
    }

    /// The git directory that all worktrees of the repository share.
    pub fn shared_dir(self) -> Option<PathBuf> {
        let git_dir = self.git_dir()?;
        let shared_dir = read_pointer(&git_dir.join("commondir"), "").unwrap_or(git_dir);
        shared_dir.real_path().ok()
    }

    /// The directory in which git keeps this checkout's `HEAD`. `None` if its `.git` leads to no repository.
    pub(super) fn git_dir(self) -> Option<PathBuf> {
        let dot_git = self.root.join(".git");
        let git_dir = read_pointer(&dot_git, "gitdir:").unwrap_or(dot_git);
        git_dir.join("HEAD").is_file().then_some(git_dir)
    }
}

/// Reads a file that holds `prefix` and a path, which may be relative to the file's directory.
pub(super) fn read_pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = fs::read_to_string(file).ok()?;
    let target = text.strip_prefix(prefix)?.trim();
    Some(file.parent()?.join(target))
}

/// The places that the text of a `.gitmodules` names.
pub(super) fn submodule_paths(listing: &str) -> impl Iterator<Item = &str> {
    let settings = listing.lines().filter_map(|line| line.split_once('='));
    settings.filter(|(name, _)| name.trim() == "path").map(|(_, value)| value.trim().trim_matches('"'))
}
