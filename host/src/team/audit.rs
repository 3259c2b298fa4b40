//! Holding what has landed against git. The room does not know if a person has rewritten or deleted the team's branch.

use anyhow::Result;

use crate::Rooms;
use crate::git::Repository;
use crate::git::names::team_branch;

/// A task counts as landed only while the team's branch has its work, or `base` does once that is deleted. This
/// tells the room of the others, and gives whether that was news.
pub async fn record_losses(rooms: &Rooms, repository: &Repository, room: &str, base: &str) -> Result<bool> {
    let Some(report) = rooms.get_report(room).await? else { return Ok(false) };
    let branch = format!("refs/heads/{}", team_branch(room));
    let head = repository.first_commit_of(&[&branch, &format!("refs/heads/{base}"), base]).await?;
    let mut lost = Vec::new();
    for merge in report.tasks.into_iter().filter_map(|task| task.landed.or(task.lost)) {
        if let Some(head) = &head
            && repository.has_work_of(&merge, head).await?
        {
            continue;
        }
        lost.push(merge);
    }
    Ok(rooms.record_losses(room, &lost).await?)
}
