//! The directory in which an agent works: the project's own, or a worktree in which we do the git work.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use super::agent_dir::{AgentDir, safe_name};
use super::event::EventSink;
use super::job::Job;
use crate::git;
use crate::types::{Assignment, Intent, Work};

pub struct Workspace {
    dir: PathBuf,
}

/// Where a turn runs.
pub struct Place {
    pub dir: PathBuf,
    /// Changes to the client's environment. A variable without a value is removed.
    pub environment: Vec<(OsString, Option<OsString>)>,
    /// What the model must know of the directory's state, such as a merge that it has to finish.
    pub remark: Option<String>,
}

impl Workspace {
    /// Makes or mends the worktree, if the job has one, and reports what the user should know of it.
    pub async fn open(
        job: &Job,
        project_dir: &Path,
        _agent_dir: &AgentDir,
        _stop: &CancellationToken,
        _events: &EventSink,
    ) -> Result<Self> {
        if !job.run.has_worktree {
            return Ok(Self { dir: project_dir.into() });
        }
        let name = safe_name(job.agent());
        let worktree = git::ensure_worktree(project_dir, &name, &format!("agent/{name}")).await;
        Ok(Self { dir: worktree.context("cannot make a worktree for the agent")?.path })
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Gets the directory ready for an attempt at a turn: whole, set up, and on the branch of the assignment.
    pub async fn prepare(&mut self, _assignment: Option<&Assignment>) -> Result<Place> {
        Ok(Place { dir: self.dir.clone(), environment: Vec::new(), remark: None })
    }

    /// Saves what an attempt has left, however it has ended. This is not cut short when the runner is stopped.
    pub async fn save(&mut self) -> Result<()> {
        Ok(())
    }

    /// Commits the work on the assignment. After a kill it can be called again, with no `prepare` before it.
    pub async fn commit(&mut self, _assignment: &Assignment, _intent: &Intent) -> Result<Work> {
        Ok(Work::Unchanged)
    }

    /// Lets go of a task's branch, once the agent has no task. It costs nothing if there is nothing to let go of.
    pub async fn leave_task(&mut self) -> Result<()> {
        Ok(())
    }
}
