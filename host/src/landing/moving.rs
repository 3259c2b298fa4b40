//! Moving the team's branch, and finding out what is on it.

use anyhow::Result;

use super::{Commands, Queue, message};
use crate::types::{BranchMove, Pledge, Settlement, TaskCommit};

impl Queue {
    pub(super) async fn land(&self, wanted: &BranchMove, commands: &Commands) -> Result<Settlement> {
        self.advance(Some(&wanted.old_head), &wanted.new_head, Some(commands)).await?;
        self.settle(&wanted.pledges).await
    }

    /// Gives whether the branch has moved. It does not if the person has changed the commands since the check.
    pub(super) async fn advance(&self, old: Option<&str>, new: &str, must_pass: Option<&Commands>) -> Result<bool> {
        if let Some(commands) = must_pass
            && !self.checker.has_passed(new, commands).await?
        {
            return Ok(false);
        }
        self.repository.advance(&self.branch, old, new, &self.checker.worktree).await
    }

    /// Only the branch says what has landed, so a kill at any moment of a move leaves nothing in doubt.
    pub(super) async fn settle(&self, pledges: &[Pledge]) -> Result<Settlement> {
        let mut landed = Vec::new();
        let Some(head) = self.head().await? else { return Ok(Settlement { landed }) };
        for Pledge { id, commit, merge } in pledges {
            let found = if self.repository.is_in_history(merge, &head).await? {
                Some(merge.clone())
            } else {
                self.repository.merge_with_trailers(&head, &message::marks(&self.room, id, commit)).await?
            };
            landed.extend(found.map(|commit| TaskCommit { id: id.clone(), commit }));
        }
        Ok(Settlement { landed })
    }
}
