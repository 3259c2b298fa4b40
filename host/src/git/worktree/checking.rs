//! A worktree in which commits are merged and checked. It is on no branch, and nobody works in it.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::Worktree;
use super::merging::MERGE;
use crate::env;
use crate::git::space::full_disk;
use crate::platform::shell::{self, Finished, Listener};
use crate::platform::{self, keeper};

/// The index as it was before a check, which may change it in ways that hide its edits from git.
const INDEX_BEFORE_CHECK: &str = "agent-rooms-index-before-check";

pub enum Merged {
    /// The worktree is at this merge commit.
    Commit(String),
    /// These files conflict.
    Conflict(Vec<String>),
    /// Git has refused for another reason, which it gives in these words.
    Refused(String),
}

impl Worktree {
    /// Afterwards the files are the commit's, and ignored ones. Edits that someone has made here are saved first.
    pub async fn reset_to(&mut self, commit: &str) -> Result<()> {
        let status = self.save().await?;
        if status.is_clean() && status.head == commit && status.branch.is_none() {
            return Ok(());
        }
        self.discard_changes(commit).await
    }

    /// Merges `commit` into `tip`, which the worktree must be at, and stays there unless that succeeds. The merge is
    /// signed if the user's commits are. No hook runs, since one could make the tree or the message another.
    pub async fn merge_into(&mut self, tip: &str, commit: &str, message: &str) -> Result<Merged> {
        let stop = self.repository.stop.clone();
        self.clean_at = None;
        if let Err(error) = self.git(&MERGE).args(["--no-ff", "--no-commit", commit]).until(&stop).run().await {
            if stop.is_cancelled() {
                return Err(error);
            }
            let words = format!("{error:#}");
            self.refuse_full_disk(Some(&words))?;
            let conflicts = self.files_in_conflict().await?;
            self.discard_changes(tip).await?;
            return Ok(if conflicts.is_empty() { Merged::Refused(words) } else { Merged::Conflict(conflicts) });
        }
        let tree = self.git(&["write-tree"]).line().await?;
        let signing = if self.repository.signs_commits().await? { "--gpg-sign" } else { "--no-gpg-sign" };
        let write = self.git(&["commit-tree", signing, "-p", tip, "-p", commit, &tree]);
        let merge = write.input(message.into()).until(&stop).line().await?;
        self.detach_at(&merge).await?;
        self.forget_operations()?;
        Ok(Merged::Commit(merge))
    }

    /// Goes back to a commit, and deletes all that is neither in it nor ignored.
    pub async fn discard_changes(&mut self, commit: &str) -> Result<()> {
        self.clean_at = None;
        self.detach_at(commit).await?;
        self.forget_operations()?;
        self.git(&["read-tree", "--reset", "-u", commit]).run().await?;
        if self.has_submodules() {
            let in_each = || self.git(&["submodule", "--quiet", "foreach", "--recursive", "git"]);
            in_each().args(["reset", "--quiet", "--hard"]).run().await?;
            in_each().args(["clean", "-ffdq"]).run().await?;
        }
        self.clean("-ffdq").await.map(drop)
    }

    /// Makes the files fit the commit that merges have led to, whose submodules and ignored files may be others.
    pub async fn complete_files(&mut self) -> Result<()> {
        self.clean("-ffdq").await?;
        self.update_submodules().await
    }

    /// Deletes the ignored files too, and what the set-up has made. Gives whether there were any.
    pub async fn wipe(&mut self) -> Result<bool> {
        self.record(|state| state.last_setup = None)?;
        let removed = self.clean("-ffdx").await?;
        self.record(|state| state.local.clear())?;
        self.write_ignore_file().await?;
        self.copy_included_files().await?;
        Ok(!removed.is_empty())
    }

    async fn clean(&self, flags: &str) -> Result<String> {
        let clean = || self.git(&["clean", flags]).text();
        match clean().await {
            Err(_) => {
                self.open_up().await?;
                clean().await
            }
            cleaned => cleaned,
        }
    }

    /// Tests, and Go's cache of modules, leave folders that are closed even to their owner.
    pub(super) async fn open_up(&self) -> Result<()> {
        if cfg!(unix) {
            let mut chmod = Command::new("chmod");
            chmod.args(["-R", "u+rwX"]).arg(&self.path);
            self.repository.supervise(chmod).await?;
        }
        Ok(())
    }

    /// Runs a command on `commit`, which the worktree must be at. Only ignored files are left of what it does.
    pub async fn check(
        &mut self,
        commit: &str,
        command: &str,
        limit: Duration,
        listener: Listener,
    ) -> Result<Finished> {
        self.create_working_dir()?;
        platform::rename(&self.copy_index()?, &self.git_dir.join(INDEX_BEFORE_CHECK))?;
        self.record(|state| state.being_checked = Some(commit.into()))?;

        let mut shell = shell::command(command);
        self.environment().apply_to(shell.current_dir(self.working_dir()).env(env::TURN_MARK, self.mark()));
        let finished = self.repository.supervise_for(shell, limit, Some(listener)).await;
        // This comes first, because the check may have filled the disk with what is about to be deleted.
        let has_space = match &finished {
            Ok(finished) if !finished.is_success() => self.refuse_full_disk(None),
            _ => Ok(()),
        };
        self.mend().await?;
        self.finish_check().await?;
        has_space?;
        finished
    }

    /// Ends what a check has left running and deletes its output, also after a kill.
    pub(super) async fn finish_check(&mut self) -> Result<()> {
        let Some(commit) = self.state.being_checked.clone() else { return Ok(()) };
        let mark = self.mark();
        tokio::task::spawn_blocking(move || keeper::kill_marked(Some(&mark))).await?;
        let index = self.git_dir.join(INDEX_BEFORE_CHECK);
        if index.exists() {
            platform::rename(&index, &self.git_dir.join("index"))?;
        }
        self.discard_changes(&commit).await?;
        self.record(|state| state.being_checked = None)
    }

    fn mark(&self) -> String {
        self.path.display().to_string()
    }

    /// Fails if the disk is full, for which no commit is to blame. Git frees what it could not finish writing, so its
    /// own words count too.
    pub fn refuse_full_disk(&self, words_of_git: Option<&str>) -> Result<()> {
        self.repository.refuse_full_disk()?;
        if words_of_git.is_some_and(|words| words.contains("No space left") || words.contains("quota exceeded")) {
            return Err(full_disk(&self.path));
        }
        Ok(())
    }
}
