//! Saving a worktree's edits under a ref, with no hooks and no signature, and without changing the worktree.

use anyhow::{Context, Result};

use super::Worktree;
use super::state::Making;
use super::status::Status;
use crate::git::branches::{draft_ref, tip_ref};
use crate::git::drafts::Draft;
use crate::git::files;

impl Worktree {
    /// Mends the worktree, and saves its edits: as the draft of its branch, or else as leftovers.
    pub async fn save(&mut self) -> Result<Status> {
        self.mend().await?;
        self.finish_setup().await?;
        self.finish_check().await?;
        let mut status = self.status_with_sound_index().await?;
        if self.state.making == Making::NotBegun {
            self.record(|state| {
                state.making = Making::Done;
                state.branch = status.branch.clone();
                state.has_arrived = true;
            })?;
        }
        if self.state.is_cloning_submodules {
            self.update_submodules().await?;
            status = self.status().await?;
        }
        if let Some(branch) = self.branch().map(String::from)
            && (status.branch.as_ref() != Some(&branch) || status.head == "(initial)")
        {
            status = self.return_to(&branch, status).await?;
        }

        match self.branch().map(draft_ref) {
            Some(draft_ref) if status.has_edits() => {
                self.record(|state| state.has_draft = true)?;
                let draft = self.draft(&status).await?;
                self.git(&["update-ref", &draft_ref, &draft.commit]).run().await?;
            }
            Some(draft_ref) if self.state.has_draft => {
                self.git(&["update-ref", "-d", &draft_ref]).run().await?;
                self.record(|state| state.has_draft = false)?;
            }
            None if status.has_edits() => self.save_leftovers(&status).await?,
            _ => {}
        }
        self.record(|state| state.is_lent = false)?;
        Ok(status)
    }

    /// Does for [`Worktree::save`] just before the worktree goes elsewhere. If it was clean when last seen, the look at
    /// every tracked file is left to `git checkout`, which takes one anyway. That halves the time of a move.
    pub async fn save_before_leaving(&mut self) -> Result<()> {
        self.mend().await?;
        if let Some(commit) = self.clean_at.as_deref().filter(|_| !self.has_submodules()) {
            let head = self.git(&["rev-parse", "HEAD"]).line();
            let new_files = self.git(&["ls-files", "--others", "--exclude-standard"]).text();
            if let (Ok(head), Ok(new_files)) = tokio::join!(head, new_files)
                && head == commit
                && new_files.is_empty()
            {
                self.may_have_edits = true;
                return Ok(());
            }
        }
        self.save().await.map(drop)
    }

    /// The index holds nothing that the files do not, so one that is lost or damaged is made again.
    async fn status_with_sound_index(&mut self) -> Result<Status> {
        let index = self.git_dir.join("index");
        if index.is_file() {
            let status = self.status().await;
            if status.is_ok() || self.git(&["ls-files", "--unmerged"]).succeeds().await? {
                return status;
            }
        }
        files::remove(&index)?;
        self.git(&["read-tree", "HEAD"]).run().await?;
        self.status().await
    }

    /// Deals with a worktree that has been taken off its branch. If our agent has gone on from the branch under
    /// another name, all that it did counts as edits. Anything else is no work of this branch.
    async fn return_to(&mut self, branch: &str, mut status: Status) -> Result<Status> {
        let tip = self.repository.first_commit_of(&[&tip_ref(branch)]).await?;
        if let Some(tip) = &tip
            && (self.state.is_lent || *tip == status.head)
            && self.repository.is_in_history(tip, &status.head).await?
        {
            self.put_head_on(branch).await?;
            self.forget_operations()?;
            self.git(&["reset", "--quiet"]).run().await?;
            return self.status().await;
        }
        if status.head == "(initial)" {
            // Its branch has been deleted, or has no commit yet.
            let commit = self.repository.first_commit_of(&["HEAD"]).await?;
            self.detach_at(&commit.context("your checkout is on no commit")?).await?;
            status = self.status().await?;
        }
        self.save_leftovers(&status).await?;
        self.record(|state| state.has_arrived = false)?;
        let (path, leftovers) = (self.path.display(), self.leftovers_ref());
        self.warnings.push(format!("{path} was taken off its branch {branch}. What it held is saved in {leftovers}."));
        Ok(status)
    }

    /// Its reflog has the earlier ones.
    pub(super) fn leftovers_ref(&self) -> String {
        format!("refs/agent-rooms/leftovers/{}", self.name)
    }

    /// For edits that belong to no branch, such as a reviewer's.
    pub(super) async fn save_leftovers(&self, status: &Status) -> Result<()> {
        let draft = self.draft(status).await?;
        self.git(&["update-ref", "--create-reflog", &self.leftovers_ref(), &draft.commit]).run().await
    }

    async fn draft(&self, status: &Status) -> Result<Draft> {
        let conflicts = if status.conflicts.is_empty() { String::new() } else { self.list_conflicts().await? };
        let tree = self.stage(&self.copy_index()?, status).await?.tree;
        self.repository.write_draft(&tree, &status.head, status.merging.clone(), conflicts).await
    }

    pub(super) async fn list_conflicts(&self) -> Result<String> {
        self.git(&["ls-files", "--unmerged"]).setting("core.quotePath", "true").text().await
    }
}
