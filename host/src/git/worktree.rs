//! Worktrees that we add beside a project. We never remove one.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::checkout::Checkout;
use super::command::git;

pub struct Worktree {
    pub path: PathBuf,
    pub branch: String,
}

/// Gives the worktree `PROJECT.worktrees/NAME` of the repository around `dir`, and makes it if it is missing.
/// A branch that does not exist yet starts at the commit that `dir` has checked out.
pub async fn ensure_worktree(dir: &Path, name: &str, branch: &str) -> Result<Worktree> {
    let checkout = Checkout::around(dir).with_context(|| format!("{} is not in a git repository", dir.display()))?;
    let registered = list_worktrees(checkout.root).await?;
    let project = registered.first().context("git lists no worktree")?;
    let path = project.with_added_extension("worktrees").join(name);

    // A worktree that exists is used as it is, even if it has moved to another branch.
    let is_registered = registered.contains(&path);
    if is_registered && path.is_dir() {
        return Ok(Worktree { path, branch: branch.into() });
    }

    let mut arguments = Vec::from(["worktree", "add", "--quiet"].map(OsStr::new));
    if is_registered {
        // Its directory was deleted by hand, and git would refuse to use the path again.
        arguments.push("--force".as_ref());
    }
    if revision_exists(checkout.root, &format!("refs/heads/{branch}")).await {
        arguments.extend([path.as_os_str(), branch.as_ref()]);
    } else {
        ensure!(revision_exists(checkout.root, "HEAD").await, "the repository needs a first commit to start from");
        arguments.extend(["-b".as_ref(), branch.as_ref(), path.as_os_str()]);
    }
    git(checkout.root, &arguments).await?;
    Ok(Worktree { path, branch: branch.into() })
}

/// The main worktree comes first.
async fn list_worktrees(dir: &Path) -> Result<Vec<PathBuf>> {
    let listing = git(dir, &["worktree", "list", "--porcelain", "-z"]).await?;
    Ok(listing.split('\0').filter_map(|field| field.strip_prefix("worktree ")).map(PathBuf::from).collect())
}

async fn revision_exists(dir: &Path, revision: &str) -> bool {
    git(dir, &["rev-parse", "--verify", "--quiet", revision]).await.is_ok()
}
