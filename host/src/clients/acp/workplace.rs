//! The folder to which an agent is kept.

use std::path::{Component, Path, PathBuf};

use crate::clients::output::lines::was_cut;

#[derive(Clone)]
pub struct Workplace {
    /// Where relative paths start.
    pub working_dir: PathBuf,
    /// The top of the agent's worktree, or without one its working directory.
    pub top: PathBuf,
}

impl Workplace {
    /// Whether the path leads to the top or below it, through whatever links, and not into git's own files.
    pub fn holds(&self, path: &Path) -> bool {
        self.below_top(path).is_some()
    }

    /// The same, but not for the top itself.
    pub fn holds_below(&self, path: &Path) -> bool {
        self.below_top(path).is_some_and(|rest| rest.components().next().is_some())
    }

    fn below_top(&self, path: &Path) -> Option<PathBuf> {
        // Programs differ in whether they expand `~`, and in whether `link/..` follows the link.
        let text = path.to_str()?;
        if text.starts_with('~') || was_cut(text) || path.components().any(|part| part == Component::ParentDir) {
            return None;
        }
        let path = self.working_dir.join(path);
        let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
        // This fails for a link to nothing, through which a write would make a file anywhere.
        let real = existing.canonicalize().ok()?.join(path.strip_prefix(existing).ok()?);
        let rest = real.strip_prefix(self.top.canonicalize().ok()?).ok()?;
        (!rest.iter().any(|name| is_git_name(&name.to_string_lossy()))).then(|| rest.into())
    }
}

/// Some file systems ignore case, and Windows also ignores dots and spaces at the end of a name.
fn is_git_name(name: &str) -> bool {
    name.trim_end_matches(['.', ' ']).eq_ignore_ascii_case(".git")
}
