//! Moving a branch forward that a person may use too.
//!
//! If a branch moves while it is checked out, the next commit there undoes the move in silence. So does the end of a
//! rebase that began before the move.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::time::{Instant, sleep};

use super::branches::{Branch, place_of, tip_ref};
use super::checkout::Checkout;
use super::repository::Repository;
use super::worktree::Worktree;

/// A git that switches branches holds the lock of the index for all but this long.
const GAP: Duration = Duration::from_millis(30);
/// A lock that lasts longer than this is more likely to be that of a commit whose editor is open.
const LONGEST_SWITCH: Duration = Duration::from_secs(3);

impl Repository {
    pub async fn look_at_branch(&self, name: &str) -> Result<Branch> {
        let _lock = self.lock().await?;
        self.branch(name).await
    }

    /// Moves a branch from `old` to `new`, or makes it if `old` is `None`. Gives `false` if it is somewhere else by now,
    /// or is in use. If we are killed meanwhile, whoever opens `worktree` next waits until git has finished.
    pub async fn advance(&self, name: &str, old: Option<&str>, new: &str, worktree: &Worktree) -> Result<bool> {
        if let Some(old) = old {
            ensure!(self.is_in_history(old, new).await?, "{name} moves only forward, and {new} lacks {old}");
        }
        self.outwait_switches().await;
        let branch = self.look_at_branch(name).await?;
        if branch.user.is_some() || branch.tip.as_deref() != old {
            return Ok(false);
        }
        let swap = |from: &str, to: &str, why: &str| {
            let update = self.git(&["update-ref", "--no-deref", "--create-reflog", "-m", why]);
            update.args([&tip_ref(name), to, from]).holding(worktree.lock.clone()).run()
        };
        self.remove_stale_lock(&tip_ref(name))?;
        if let Err(error) = swap(old.unwrap_or_default(), new, "agent-rooms: land").await {
            let has_moved = self.look_at_branch(name).await?.tip.as_deref() != old;
            return if has_moved { Ok(false) } else { Err(error) };
        }

        // Git has no lock that keeps a person from switching to the branch at this very moment.
        sleep(GAP).await;
        self.outwait_switches().await;
        let branch = self.look_at_branch(name).await?;
        if let (Some(place), Some(old)) = (&branch.user, old)
            && branch.tip.as_deref() == Some(new)
            && self.has_missed_move(place, old, new).await?
        {
            swap(new, old, "agent-rooms: take back a move that a checkout has missed").await?;
            return Ok(false);
        }
        Ok(true)
    }

    /// Returns once none of the person's checkouts is being changed.
    async fn outwait_switches(&self) {
        let is_ours = |git_dir| place_of(git_dir).is_some_and(|place| place.starts_with(&self.worktrees_dir));
        let is_busy = || self.git_dirs().any(|git_dir| git_dir.join("index.lock").exists() && !is_ours(git_dir));
        let deadline = Instant::now() + LONGEST_SWITCH;
        while is_busy() && Instant::now() < deadline {
            sleep(GAP).await;
            if !is_busy() {
                sleep(GAP).await;
            }
        }
    }

    /// Whether a checkout has taken up the branch as it was before it moved.
    async fn has_missed_move(&self, place: &Path, old: &str, new: &str) -> Result<bool> {
        let Some(git_dir) = (Checkout { root: place }).git_dir() else { return Ok(false) };
        for rebase in ["rebase-merge", "rebase-apply"] {
            if let Ok(start) = fs::read_to_string(git_dir.join(rebase).join("orig-head")) {
                return Ok(start.trim() == old);
            }
        }
        let differences = |commit: &str| {
            let diff = self.git(&["diff-index", "--cached", "--name-only", "-z", commit, "--"]);
            diff.env("GIT_INDEX_FILE", git_dir.join("index")).fields()
        };
        Ok(differences(old).await?.len() < differences(new).await?.len())
    }
}
