//! Holding a job's summary against git. The room does not know if a person has rewritten or deleted the team's branch.

use anyhow::Result;

use crate::git::Repository;
use crate::git::names::team_branch;
use crate::types::{JobSummary, TaskReport};

/// A task counts as landed only while the team's branch has its work.
pub async fn correct(
    summary: &mut JobSummary,
    tasks: &[TaskReport],
    repository: &Repository,
    room: &str,
) -> Result<()> {
    let branch = team_branch(room);
    let head = repository.first_commit_of(&[&format!("refs/heads/{branch}")]).await?;
    for task in tasks {
        let Some(merge) = &task.landed else { continue };
        if let Some(head) = &head
            && repository.has_work_of(merge, head).await?
        {
            continue;
        }
        summary.is_success = false;
        summary.landed = summary.landed.saturating_sub(1);
        summary.problems.push(format!(
            "{} has landed as {merge}, which is no longer on {branch}. Merge that, or reopen the task.",
            task.id
        ));
    }
    Ok(())
}
