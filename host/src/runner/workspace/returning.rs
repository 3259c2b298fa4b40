//! A task that has come back from its hand-in. It has to work with the team's branch as that is now.

use anyhow::Result;

use super::branches::Mover;
use crate::git::{Position, Source, names};
use crate::types::Assignment;

impl Mover<'_> {
    pub(super) async fn team_branch(&self) -> Result<Option<Source>> {
        let name = names::team_branch(self.job.room());
        let tip = self.repository.first_commit_of(&[&format!("refs/heads/{name}")]).await?;
        Ok(tip.map(|commit| Source { commit, name }))
    }

    /// Merges the team's branch in. If the queue would refuse the task's history, as it does after a person has
    /// rewritten that branch, the task starts again from there, with its work as edits.
    pub(super) async fn catch_up(&mut self, task: &Assignment, position: Position, team: &Source) -> Result<Position> {
        let foreign = self.repository.foreign_commits(self.job.room()).await?;
        if foreign.carried_by(&task.id, &position.tip, &team.commit).await?.is_some() {
            self.remarks.push(format!("Your work on this task has been moved onto {}, as edits.", team.name));
            return self.worktree.transplant(&position, &team.commit).await;
        }
        if self.repository.is_in_history(&team.commit, &position.tip).await? {
            return Ok(position);
        }
        self.remarks.push(format!("What has landed on {} meanwhile is merged into the files.", team.name));
        let was_based_on_team = self.repository.is_in_history(&position.base, &team.commit).await?;
        let has_landed = self.repository.is_in_history(&position.tip, &team.commit).await?;
        let mut position = self.worktree.add_to_base(position, std::slice::from_ref(team)).await?;
        if was_based_on_team || has_landed {
            // The task's diff is then just what its landing would add.
            position.base = team.commit.clone();
        }
        Ok(position)
    }

    /// Whether a person has rewritten the team's branch since a need landed. Its commit must not come back.
    pub(super) async fn has_been_taken_off(&self, commit: &str, team: &Source) -> Result<bool> {
        Ok(!self.repository.is_in_history(commit, &team.commit).await?
            && self.repository.is_kept_hand_in(self.job.room(), commit).await?)
    }
}
