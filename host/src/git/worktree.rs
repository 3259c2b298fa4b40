//! An agent's own git worktree, beside the project's. We never remove one.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::runner::desk::file_name;

pub struct Worktree {
    pub path: PathBuf,
    pub branch: String,
}

fn git<S: AsRef<OsStr>>(arguments: impl IntoIterator<Item = S>) -> Result<String> {
    let output = Command::new("git").args(arguments).output().context("--worktree needs git")?;
    ensure!(output.status.success(), "--worktree: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// Makes it from the current commit, unless it is there.
pub fn of(agent: &str) -> Result<Worktree> {
    let (name, listing) = (file_name(agent), git(["worktree", "list", "--porcelain", "-z"])?);
    let branch = format!("agent/{name}");
    let mut places = listing.split('\0').filter_map(|field| field.strip_prefix("worktree ")).map(Path::new);
    let project = places.next().context("--worktree: git lists no worktree")?;
    let path = project.with_added_extension("worktrees").join(&name);
    // It is the agent's even if it has changed branches.
    if places.any(|place| place == path) && path.is_dir() {
        return Ok(Worktree { path, branch });
    }
    let has_branch = git(["rev-parse", "--verify", "--quiet", &format!("refs/heads/{branch}")]).is_ok();
    ensure!(
        has_branch || git(["rev-parse", "--verify", "--quiet", "HEAD"]).is_ok(),
        "--worktree needs a first commit to start from"
    );
    // One that was deleted by hand is still registered, and only then is it forced.
    let force = listing.split('\0').any(|field| field.strip_prefix("worktree ").is_some_and(|place| path == *place));
    let (before, after) = if has_branch { (vec![], Some(&*branch)) } else { (vec!["-b", &branch], None) };
    let start =
        ["worktree", "add", "--quiet"].into_iter().chain(force.then_some("--force")).chain(before).map(OsStr::new);
    git(start.chain([path.as_os_str()]).chain(after.map(OsStr::new)))?;
    Ok(Worktree { path, branch })
}
