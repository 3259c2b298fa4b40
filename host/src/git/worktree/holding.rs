//! Which worktree has a branch. Two on one branch would undo each other's commits.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::state::State;
use super::{Worktree, record, time_as_name};
use crate::git::branches::Branch;
use crate::git::files;
use crate::platform::RealPath;

pub enum Hold {
    /// The branch is this worktree's, and [`Worktree::take_up`] comes next.
    Taken(Branch),
    /// A worktree of ours has it whose owner is alive, and will let go.
    Busy(PathBuf),
    /// A person has it checked out there, or is rebasing it.
    CheckedOut(PathBuf),
}

impl Worktree {
    /// Takes a branch in place of the one that it has. The files must have been saved. If a worktree of ours has the
    /// branch and its owner is dead, its edits are saved first.
    pub async fn hold(&mut self, name: &str) -> Result<Hold> {
        loop {
            let lock = self.repository.lock().await?;
            let branch = self.repository.branch(name).await?;
            let user = branch.user.clone().filter(|place| !self.is_place_of(&self.name, place));
            let mut others = State::of_all(&self.repository.records_dir()).filter(|(other, _)| *other != self.name);
            let holder = others.find_map(|(other, state)| {
                let is_on_it = user.as_ref().is_some_and(|place| self.is_place_of(&other, place));
                (state.branch.as_deref() == Some(name) || is_on_it).then_some(other)
            });
            if holder.is_none() && user.is_none() {
                self.record(|state| {
                    state.branch = Some(name.into());
                    state.has_arrived = false;
                })?;
                self.remove_locks()?;
                return Ok(Hold::Taken(branch));
            }
            drop(lock);

            let obstacle = match holder {
                Some(other) if self.free(&other).await? => continue,
                Some(other) => Hold::Busy(self.repository.worktrees_dir.join(other)),
                None => Hold::CheckedOut(user.unwrap_or_default()),
            };
            // The other may be waiting for the branch that this one has.
            self.let_go().await?;
            return Ok(obstacle);
        }
    }

    /// Makes a branch that this worktree holds serve `purpose`. If it has work that was done for another, that is
    /// moved to a new branch, whose name is given.
    pub async fn dedicate(&mut self, branch: &mut Branch, purpose: &str) -> Result<Option<String>> {
        let mut new_name = None;
        if branch.tip.is_some() && !self.repository.was_made_for(&branch.name, purpose) {
            let name = format!("earlier/{}/{}", time_as_name(), branch.name);
            self.detach_at("HEAD").await?;
            self.repository.rename_branch(branch, &name).await?;
            new_name = Some(name);
        }
        self.repository.record_purpose(&branch.name, purpose)?;
        Ok(new_name)
    }

    fn is_place_of(&self, name: &str, place: &Path) -> bool {
        let ours = self.repository.worktrees_dir.join(name);
        place == ours || place.real_path().is_ok_and(|place| ours.real_path().is_ok_and(|ours| place == ours))
    }

    /// Takes another worktree of ours off its branch. Gives `false` if its owner is alive.
    async fn free(&mut self, name: &str) -> Result<bool> {
        let Some(lock) = files::try_lock(&record(&self.repository, name, "lock"))? else { return Ok(false) };
        let mut other = Self::with_lock(&self.repository, name, lock).await?;
        let freed = async {
            other.save().await?;
            other.let_go().await
        };
        freed.await.with_context(|| format!("cannot free the branch from the worktree of {name}"))?;
        self.warnings.append(&mut other.warnings);
        Ok(true)
    }

    /// The files stay as they are, but are nobody's any more. They must have been saved.
    async fn let_go(&mut self) -> Result<()> {
        self.record(|state| state.has_arrived = false)?;
        self.forget_operations()?;
        self.detach_at("HEAD").await?;
        self.record(|state| state.branch = None)
    }
}
