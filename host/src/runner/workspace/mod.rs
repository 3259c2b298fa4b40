//! The directory in which an agent works: the project's own, or a worktree in which we do the git work.

mod agent_worktree;
mod branches;
mod returning;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use super::event::EventSink;
use super::job::Job;
use crate::Rooms;
use crate::types::{Assignment, Intent, Work};
use agent_worktree::AgentWorktree;

/// Each step is cut short by the `stop` that it is given.
pub struct Workspace<'a> {
    dir: PathBuf,
    worktree: Option<AgentWorktree<'a>>,
}

/// Where a turn runs.
pub struct Place {
    pub dir: PathBuf,
    /// Changes to the client's environment. A variable without a value is removed.
    pub environment: Vec<(OsString, Option<OsString>)>,
    /// What the model must know of the directory's state, such as a merge that it has to finish.
    pub remark: Option<String>,
}

impl<'a> Workspace<'a> {
    /// Makes or mends the worktree, if the job has one, and reports what the user should know of it.
    pub async fn open(
        rooms: &Rooms,
        job: &'a Job,
        project_dir: &Path,
        stop: &CancellationToken,
        events: &'a EventSink,
    ) -> Result<Self> {
        if !job.run.has_worktree {
            return Ok(Self { dir: project_dir.into(), worktree: None });
        }
        let listed = rooms.list_rooms(Some(job.agent()), None, None).await?.rooms;
        let room = listed.into_iter().find(|room| room.name == job.room() && room.warning.is_none());
        let created_at = room.context("its room cannot be read")?.created_at;
        let worktree = AgentWorktree::open(job, created_at, project_dir, stop, events).await;
        let worktree = worktree.context("cannot make a worktree for the agent")?;
        Ok(Self { dir: worktree.working_dir(), worktree: Some(worktree) })
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    fn worktree_until(&mut self, stop: &CancellationToken) -> Option<&mut AgentWorktree<'a>> {
        let worktree = self.worktree.as_mut()?;
        worktree.obey(stop);
        Some(worktree)
    }

    /// Gets the directory ready for an attempt at a turn: whole, set up, and on the branch of the assignment.
    pub async fn prepare(&mut self, assignment: Option<&Assignment>, stop: &CancellationToken) -> Result<Place> {
        let dir = self.dir.clone();
        let Some(worktree) = self.worktree_until(stop) else {
            return Ok(Place { dir, environment: Vec::new(), remark: None });
        };
        let remarks = worktree.prepare(assignment).await;
        let remarks = worktree.report(remarks).context("cannot get its worktree ready")?;
        let remark = (!remarks.is_empty()).then(|| remarks.join("\n\n"));
        Ok(Place { dir, environment: worktree.environment(), remark })
    }

    /// Saves what an attempt has left, however it has ended, and gives whether there are edits without a task.
    /// `stop` cuts short only the mending of a damaged worktree.
    pub async fn save(&mut self, stop: &CancellationToken) -> Result<bool> {
        let Some(worktree) = self.worktree_until(stop) else { return Ok(false) };
        let saved = worktree.save().await;
        worktree.report(saved).context("cannot save its edits")
    }

    /// Commits the edits that belong to no task to the agent's own branch.
    pub async fn commit_own_edits(&mut self, stop: &CancellationToken) -> Result<()> {
        let Some(worktree) = self.worktree_until(stop) else { return Ok(()) };
        let committed = worktree.commit_own_edits().await;
        worktree.report(committed).context("cannot commit its edits")
    }

    /// Commits the work on the assignment. After a kill it can be called again, with no `prepare` before it.
    pub async fn commit(&mut self, assignment: &Assignment, intent: &Intent, stop: &CancellationToken) -> Result<Work> {
        let worktree = self.worktree_until(stop).context("the rules have asked for a commit without a worktree")?;
        let work = worktree.commit(assignment, intent).await;
        worktree.report(work).context("cannot commit its work")
    }

    /// Lets go of a task's branch, once the agent has no task. It costs nothing if there is nothing to let go of.
    pub async fn leave_task(&mut self, stop: &CancellationToken) -> Result<()> {
        let Some(worktree) = self.worktree_until(stop) else { return Ok(()) };
        let left = worktree.leave_task().await;
        worktree.report(left).context("cannot move its worktree to its own branch")
    }
}
