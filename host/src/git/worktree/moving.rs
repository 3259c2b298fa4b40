//! Changing a worktree's files to those of another commit. Only files that differ are written.

use anyhow::{Result, ensure};

use super::Worktree;
use super::status::Status;
use crate::git::branches::{Branch, Position, tip_ref};
use crate::git::drafts::Draft;
use crate::git::files;

/// What git keeps about a merge, a rebase or the like that has begun.
const OPERATIONS: [&str; 9] = [
    "CHERRY_PICK_HEAD",
    "MERGE_HEAD",
    "MERGE_MODE",
    "MERGE_MSG",
    "REVERT_HEAD",
    "SQUASH_MSG",
    "rebase-apply",
    "rebase-merge",
    "sequencer",
];

impl Worktree {
    /// Moves a branch that this worktree holds to `position`, and goes there. The files must have been saved.
    pub async fn take_up(&mut self, branch: &Branch, position: &Position) -> Result<Status> {
        self.load(position.draft.as_ref().map_or(&position.tip, |draft| &draft.commit)).await?;
        self.repository.move_branch(branch, position).await?;
        self.put_head_on(&branch.name).await?;
        let status = match &position.draft {
            Some(draft) => self.reopen(draft).await?,
            None => Status { head: position.tip.clone(), ..Status::default() },
        };
        self.record(|state| {
            state.has_arrived = true;
            state.has_draft = position.draft.is_some();
        })?;
        Ok(status)
    }

    /// Goes to a commit, on no branch. The files must have been saved.
    pub async fn visit(&mut self, commit: &str) -> Result<Status> {
        self.load(commit).await?;
        self.record(|state| state.branch = None)?;
        Ok(Status { head: commit.into(), ..Status::default() })
    }

    pub(super) async fn put_head_on(&self, branch: &str) -> Result<()> {
        self.git(&["symbolic-ref", "-m", "agent-rooms", "HEAD", &tip_ref(branch)]).run().await
    }

    pub(super) async fn detach_at(&self, commit: &str) -> Result<()> {
        self.git(&["update-ref", "-m", "agent-rooms", "--no-deref", "HEAD", commit]).run().await
    }

    pub(super) fn forget_operations(&self) -> Result<()> {
        OPERATIONS.iter().try_for_each(|name| files::remove(&self.git_dir.join(name)))
    }

    /// Makes the files, the index and `HEAD` equal to a commit, on no branch.
    pub(super) async fn load(&mut self, commit: &str) -> Result<()> {
        self.record(|state| state.has_arrived = false)?;
        self.forget_operations()?;
        let may_have_strays = match self.clean_at.take() {
            Some(current) => self.load_changes(&current, commit).await?,
            None => self.load_by_force(commit).await.map(|()| true)?,
        };
        if may_have_strays {
            // What one commit ignores, such as a build's output, the next may not, and would take for new work.
            let mut strays = self.git(&["ls-files", "-z", "--others", "--exclude-standard"]).paths().await?;
            strays.retain(|path| !self.state.is_local(&path.to_string_lossy()));
            self.set_aside(&strays, "held files that are no part of its next work, and that git could not save")?;
        }
        self.update_submodules().await?;
        self.clean_at = Some(commit.into());
        Ok(())
    }

    /// Writes only the files that differ between the commits. Gives whether others may no longer be ignored.
    async fn load_changes(&mut self, current: &str, commit: &str) -> Result<bool> {
        // Git never overwrites an edit. It refuses, or else takes the edit along and, unless it is quiet, names it.
        let quiet = (!std::mem::take(&mut self.may_have_edits)).then_some("--quiet");
        let checkout = self.git(&["checkout", "--detach"]).args(quiet).args([commit, "--"]);
        let rules = ["--", "*.gitignore", ".gitmodules"];
        let compare = self.git(&["diff-tree", "-r", "--name-only", current, commit]).args(rules);
        let (edits, changed_rules) = tokio::join!(checkout.until(&self.repository.stop).text(), compare.text());
        if edits.is_ok_and(|edits| edits.is_empty()) {
            return Ok(!changed_rules?.is_empty());
        }

        ensure!(!self.repository.stop.is_cancelled(), "it was stopped");
        let status = self.status().await?;
        if status.has_edits() {
            self.save_leftovers(&status).await?;
            let (path, leftovers) = (self.path.display(), self.leftovers_ref());
            self.warnings.push(format!("{path} was edited between turns. The edits are saved in {leftovers}."));
        }
        self.load_by_force(commit).await.map(|()| true)
    }

    async fn load_by_force(&mut self, commit: &str) -> Result<()> {
        let status = self.status().await?;
        self.clean_at = None;
        self.stash_in_submodules(&status).await?;
        // Git removes only what the index has, and after this it has just what a draft saves.
        self.stage_or_set_aside(&self.git_dir.join("index"), &status).await?;
        self.git(&["read-tree", "--reset", "-u", commit]).until(&self.repository.stop).run().await?;
        self.detach_at(commit).await
    }

    /// Turns a draft that has been loaded into edits again, and into a merge that has begun if it was one.
    async fn reopen(&mut self, draft: &Draft) -> Result<Status> {
        if draft.merging.is_empty() && draft.conflicts.is_empty() {
            self.git(&["reset", "--quiet"]).run().await?;
        }
        if !draft.conflicts.is_empty() {
            // An entry with the mode 0 removes a path, which makes room for the sides of its conflict.
            let paths = draft.conflicts.lines().filter_map(|line| Some(line.split_once('\t')?.1));
            let no_object = "0".repeat(draft.commit.len());
            let removals: String = paths.map(|path| format!("0 {no_object}\t{path}\n")).collect();
            self.git(&["update-index", "--index-info"]).input(removals + &draft.conflicts).run().await?;
        }
        if !draft.merging.is_empty() {
            files::replace(&self.git_dir.join("MERGE_HEAD"), draft.merging.join("\n") + "\n")?;
        }
        self.status().await
    }
}
