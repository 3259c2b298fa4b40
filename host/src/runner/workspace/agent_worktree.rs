//! An agent's worktree, and what is done in it before and after each turn.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tokio_util::sync::CancellationToken;

use super::branches::Mover;
use crate::git::{Committed, Repository, Status, Worktree, names};
use crate::runner::agent_dir::safe_name;
use crate::runner::event::{Event, EventSink};
use crate::runner::job::Job;
use crate::types::{self, Assignment, Intent, Interruption, Work};

const MAX_NAMED_FILES: usize = 50;
/// The diff of a task whose only work was to accept a merge as git had left it.
const ONLY_A_MERGE: &str = "The commit merges the work of the tasks that this one needs, and changes nothing else.\n";

pub struct AgentWorktree<'a> {
    worktree: Worktree,
    repository: Repository,
    job: &'a Job,
    /// This tells the room from an earlier one of the same name, whose tasks may have had the same ids.
    room_created_at: String,
    stop: CancellationToken,
    events: &'a EventSink,
    /// Why the edits of the last turn without a task could not be committed.
    refusal: Option<String>,
}

impl<'a> AgentWorktree<'a> {
    pub async fn open(
        job: &'a Job,
        room_created_at: String,
        dir: &Path,
        stop: &CancellationToken,
        events: &'a EventSink,
    ) -> Result<Self> {
        let repository = Repository::open(dir, Path::new(&job.launch.program), stop).await?;
        for rival in names::rival_branches(job.room()) {
            repository.refuse_rival_branch(&rival).await?;
        }
        let worktree = Worktree::open(&repository, &safe_name(job.agent())).await?;
        let mut opened = Self { worktree, repository, job, room_created_at, stop: stop.clone(), events, refusal: None };
        let checked = opened.check_at_start().await;
        opened.report(checked)?;
        Ok(opened)
    }

    /// Finds out what would spoil the night, while the user is still there and no token has been spent.
    async fn check_at_start(&mut self) -> Result<()> {
        if self.job.setup.is_some() {
            // A worktree that has a task keeps it until the rules have said whether it is still the agent's.
            let is_on_task = self.worktree.branch().is_some_and(|branch| branch != self.own_branch());
            let status = if is_on_task { self.worktree.save().await? } else { self.mover().go_to_own_branch().await? };
            self.set_up(&status).await?;
        }
        let mut warnings = self.repository.warnings_about_commits().await?;
        warnings.extend(self.worktree.missing_hooks().await?);
        warnings.into_iter().for_each(|warning| (self.events)(Event::Warning(warning)));
        Ok(())
    }

    pub fn working_dir(&self) -> PathBuf {
        self.worktree.working_dir()
    }

    /// Changes to the environment of whatever runs there.
    pub fn environment(&self) -> Vec<(OsString, Option<OsString>)> {
        self.worktree.environment().changes
    }

    /// From now on, this cuts short whatever may take long.
    pub fn obey(&mut self, stop: &CancellationToken) {
        self.stop = stop.clone();
        self.repository.obey(stop);
        self.worktree.obey(stop);
    }

    /// Passes on the worktree's warnings about a step, whether or not the step has failed.
    pub fn report<T>(&mut self, outcome: T) -> T {
        self.worktree.take_warnings().into_iter().for_each(|warning| (self.events)(Event::Warning(warning)));
        outcome
    }

    /// Gives what the model must know.
    pub async fn prepare(&mut self, assignment: Option<&Assignment>) -> Result<Vec<String>> {
        let mut mover = self.mover();
        let status = match assignment {
            Some(review) if review.is_review => mover.go_to_review(review).await?,
            Some(task) => mover.go_to_task(task, true).await?,
            None => mover.go_to_own_branch().await?,
        };
        let mut remarks = mover.remarks;
        remarks.extend(describe_conflicts(&status));
        if assignment.is_none() {
            remarks.extend(self.refusal.take().map(|reason| format!("Your last edits are not committed. {reason}")));
        }
        remarks.extend(self.set_up(&status).await?);
        self.worktree.lend()?;
        Ok(remarks)
    }

    /// Runs the set-up if it is due. One that has worked before may have been broken by the work in hand, so its
    /// failure is given as words for the agent, who can mend that.
    async fn set_up(&mut self, status: &Status) -> Result<Option<String>> {
        let Some(command) = &self.job.setup else { return Ok(None) };
        if !self.worktree.needs_setup(command, status).await? {
            return Ok(None);
        }
        (self.events)(Event::Notice(format!("sets up its worktree: {command}")));
        let finished = self.worktree.set_up(command, status, None).await?;
        if finished.is_success() {
            return Ok(None);
        }
        if !self.worktree.was_set_up_with(command) {
            bail!("--setup {}", finished.failure());
        }
        let words = format!("The set-up of {}'s worktree, {command:?}, {}", self.job.agent(), finished.failure());
        (self.events)(Event::Warning(words.clone()));
        Ok(Some(words))
    }

    /// Gives whether there are edits on the agent's own branch.
    pub async fn save(&mut self) -> Result<bool> {
        let status = self.worktree.save().await?;
        Ok(status.has_edits() && self.worktree.branch() == Some(&self.own_branch()))
    }

    pub async fn commit_own_edits(&mut self) -> Result<()> {
        let status = self.mover().go_to_own_branch().await?;
        let branch = self.own_branch();
        let base = status.head.clone();
        match self.worktree.commit(status, &base, &format!("Save the edits of {}", self.job.agent())).await? {
            Committed::Tip(tip) if tip == base => {}
            Committed::Tip(_) => (self.events)(Event::Notice(format!("has committed its edits to {branch}"))),
            Committed::Refused(reason) => {
                (self.events)(Event::Notice(format!("keeps its edits uncommitted on {branch}. {reason}")));
                self.refusal = Some(reason);
            }
        }
        Ok(())
    }

    pub async fn commit(&mut self, task: &Assignment, intent: &Intent) -> Result<Work> {
        let status = self.mover().go_to_task(task, false).await?;
        let branch = names::task_branch(self.job.room(), &task.id);
        let base = self.repository.base_of(&branch).await?.with_context(|| format!("the base of {branch} is lost"))?;
        let message = format!("{}\n\n{}", intent.subject, intent.body);
        let commit = match self.worktree.commit(status, &base, &message).await? {
            Committed::Tip(commit) => commit,
            Committed::Refused(reason) => return Ok(Work::Refused(Interruption { reason })),
        };
        let mut diff = self.repository.diff(&base, &commit).await?;
        if diff.is_empty() {
            if self.repository.is_in_history(&base, &commit).await? {
                return Ok(Work::Unchanged);
            }
            diff = ONLY_A_MERGE.into();
        }
        Ok(Work::Committed(types::Committed { commit, diff }))
    }

    pub async fn leave_task(&mut self) -> Result<()> {
        if self.worktree.branch() == Some(&self.own_branch()) {
            return Ok(());
        }
        self.mover().go_to_own_branch().await.map(drop)
    }

    fn own_branch(&self) -> String {
        names::agent_branch(&safe_name(self.job.agent()))
    }

    fn mover(&mut self) -> Mover<'_> {
        Mover {
            worktree: &mut self.worktree,
            repository: &self.repository,
            job: self.job,
            room_created_at: &self.room_created_at,
            stop: &self.stop,
            events: self.events,
            remarks: Vec::new(),
        }
    }
}

fn describe_conflicts(status: &Status) -> Option<String> {
    if status.conflicts.is_empty() {
        return None;
    }
    let named = &status.conflicts[..status.conflicts.len().min(MAX_NAMED_FILES)];
    let more = if named.len() < status.conflicts.len() { " and more, which git status lists" } else { "" };
    Some(format!(
        "A merge has begun here, with conflicts in {named:?}{more} (paths from the repository's root). Edit them so \
         that both sides' work is kept and no conflict marker is left. The merge is committed with your work."
    ))
}
