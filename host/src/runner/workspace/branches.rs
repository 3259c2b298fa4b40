//! Which code an agent has before it: a task's branch, a commit under review, or its own branch.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::env::NamedDuration;
use crate::git::{Branch, Hold, Position, Repository, Source, Status, Worktree, names};
use crate::runner::agent_dir::safe_name;
use crate::runner::event::{Event, EventSink};
use crate::runner::job::Job;
use crate::types::Assignment;

/// How long to wait for a branch that another checkout has.
const PATIENCE: NamedDuration = NamedDuration::new("branch-wait", Duration::from_secs(60 * 60));
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

const UNFINISHED: &str = "The files hold unfinished edits from earlier work on this task. git status lists them.";
const NOT_THE_HAND_IN: &str = "The files here are not those of the work under review, whose commit this repository \
    does not have. Go by the diff.";

/// Moves a worktree. Each move first mends it, and saves the edits that it has.
pub struct Mover<'a> {
    pub worktree: &'a mut Worktree,
    pub repository: &'a Repository,
    pub job: &'a Job,
    pub room_created_at: &'a str,
    pub stop: &'a CancellationToken,
    pub events: &'a EventSink,
    /// What the model must know of the move.
    pub remarks: Vec<String>,
}

impl Mover<'_> {
    /// With `is_for_turn`, a task that has come back from a hand-in catches up with the team's branch.
    pub async fn go_to_task(&mut self, task: &Assignment, is_for_turn: bool) -> Result<Status> {
        let name = names::task_branch(self.job.room(), &task.id);
        let (status, current) = self.save_and_find_current_code(Some(&name)).await?;
        // Most tasks have no use for the team's branch beyond `current`.
        let team = if task.commit.is_some() || !task.needs.is_empty() { self.team_branch().await? } else { None };
        let needs = self.commits_of_needs(task, team.as_ref()).await?;
        let has_come_back = |tip: &str| {
            is_for_turn && team.is_some() && (task.team_commit.is_some() || task.commit.as_deref() == Some(tip))
        };
        if let Some(status) = status
            && (status.has_edits() || !has_come_back(&status.head))
            && self.repository.was_made_for(&name, self.room_created_at)
            && self.lacking(&needs, &status.head, &status.merging).await?.is_empty()
        {
            return Ok(status);
        }

        let mut branch = self.hold(&name).await?;
        if let Some(new_name) = self.worktree.dedicate(&mut branch, self.room_created_at).await? {
            let words = format!("{name} was a task of an earlier room of this name. Its branch is now {new_name}.");
            (self.events)(Event::Warning(words));
        }
        let mut position = match self.worktree.position_of(&branch, &current).await? {
            Some(position) if !self.is_spent(task, &position, &current).await? => position,
            _ => self.first_position(task, &current).await?,
        };
        if position.has_unfinished_edits() {
            self.remarks.push(UNFINISHED.into());
        }
        if let Some(team) = &team
            && has_come_back(&position.tip)
            && position.merging().is_empty()
        {
            position = self.catch_up(task, position, team).await?;
        }
        let lacking = self.lacking(&needs, &position.tip, position.merging()).await?;
        if !lacking.is_empty() {
            position = self.worktree.add_to_base(position, &lacking).await?;
        }
        self.worktree.take_up(&branch, &position).await
    }

    pub async fn go_to_review(&mut self, review: &Assignment) -> Result<Status> {
        let (_, current) = self.save_and_find_current_code(None).await?;
        let handed_in = self.handed_in(review).await?;
        if handed_in.is_none() {
            self.remarks.push(NOT_THE_HAND_IN.into());
        }
        self.worktree.visit(&handed_in.unwrap_or(current)).await
    }

    /// The branch moves up to the current code, unless that would conflict or it has edits that are not committed.
    pub async fn go_to_own_branch(&mut self) -> Result<Status> {
        let name = names::agent_branch(&safe_name(self.job.agent()));
        let (status, current) = self.save_and_find_current_code(Some(&name)).await?;
        if let Some(status) = status.filter(|status| status.has_edits() || status.head == current) {
            return Ok(status);
        }

        let branch = self.hold(&name).await?;
        let position = match self.worktree.position_of(&branch, &current).await? {
            Some(position) if position.has_unfinished_edits() => position,
            Some(mut position) if position.tip != position.base => {
                let source = Source { commit: current.clone(), name: "the current code".into() };
                if let Some(merged) = self.worktree.merge(&position.tip, &source).await? {
                    position.tip = merged;
                    position.base = current;
                }
                position
            }
            _ => Position::at(&current),
        };
        self.worktree.take_up(&branch, &position).await
    }

    /// Gives a status if the worktree is on the `wanted` branch already. The current code is the team's branch, or else
    /// the user's commit.
    async fn save_and_find_current_code(&mut self, wanted: Option<&str>) -> Result<(Option<Status>, String)> {
        let is_there = |worktree: &Worktree| wanted.is_some() && worktree.branch() == wanted;
        let save = async {
            if !is_there(self.worktree) {
                return self.worktree.save_before_leaving().await.map(|()| None);
            }
            // Mending may take it off the branch.
            self.worktree.save().await.map(|status| is_there(self.worktree).then_some(status))
        };
        let team = format!("refs/heads/{}", names::team_branch(self.job.room()));
        let candidates = [team.as_str(), "HEAD"];
        let (status, current) = tokio::join!(save, self.repository.first_commit_of(&candidates));
        Ok((status?, current?.context("your checkout is on no commit")?))
    }

    /// Whether a branch has nothing that the current code lacks, and so can start again from there.
    async fn is_spent(&self, task: &Assignment, position: &Position, current: &str) -> Result<bool> {
        let is_under_way = task.commit.is_some() || position.has_unfinished_edits();
        Ok(!is_under_way && self.repository.is_in_history(&position.tip, current).await?)
    }

    /// A task whose branch has been deleted goes on from what it handed in, unless that has been merged.
    async fn first_position(&self, task: &Assignment, current: &str) -> Result<Position> {
        if let Some(commit) = self.handed_in(task).await?
            && let Some(fork) = self.repository.fork_point(&commit, current).await?
            && fork != commit
        {
            let mut position = Position::at(&fork);
            position.tip = commit;
            return Ok(position);
        }
        Ok(Position::at(current))
    }

    async fn handed_in(&self, assignment: &Assignment) -> Result<Option<String>> {
        match &assignment.commit {
            Some(commit) => self.repository.first_commit_of(&[commit]).await,
            None => Ok(None),
        }
    }

    async fn commits_of_needs(&mut self, task: &Assignment, team: Option<&Source>) -> Result<Vec<Source>> {
        if task.needs.is_empty() {
            return Ok(Vec::new());
        }
        let named = Vec::from_iter(task.needs.iter().map(|need| need.commit.as_str()));
        let mut sources = Vec::new();
        for (need, found) in task.needs.iter().zip(self.repository.commits_of(&named).await?) {
            match (found, team) {
                (Some(commit), Some(team)) if self.has_been_taken_off(&commit, team).await? => {}
                (Some(commit), _) => sources.push(Source { commit, name: format!("task {}", need.id) }),
                (None, _) => {
                    let words = format!(
                        "Task {} lacks the code of task {}, since this repository does not have its commit {}.",
                        task.id, need.id, need.commit
                    );
                    (self.events)(Event::Warning(format!("{words} Fetch it.")));
                    self.remarks.push(words);
                }
            }
        }
        Ok(sources)
    }

    /// The fewest of the needs that must be merged for a branch to have them all.
    async fn lacking(&self, needs: &[Source], tip: &str, merging: &[String]) -> Result<Vec<Source>> {
        if needs.is_empty() {
            return Ok(Vec::new());
        }
        let present = Vec::from_iter(merging.iter().map(String::as_str).chain([tip]));
        let all = Vec::from_iter(present.iter().copied().chain(needs.iter().map(|need| need.commit.as_str())));
        let mut wanted = self.repository.independent(&all).await?;
        wanted.retain(|commit| !present.contains(&commit.as_str()));
        let mut lacking = Vec::new();
        for need in needs {
            if let Some(index) = wanted.iter().position(|commit| *commit == need.commit) {
                wanted.swap_remove(index);
                lacking.push(need.clone());
            }
        }
        Ok(lacking)
    }

    /// Waits until no other checkout has the branch.
    async fn hold(&mut self, name: &str) -> Result<Branch> {
        let deadline = Instant::now() + PATIENCE.get();
        let mut pause = FIRST_PAUSE;
        loop {
            let obstacle = match self.worktree.hold(name).await? {
                Hold::Taken(branch) if pause == FIRST_PAUSE => return Ok(branch),
                // The files were saved before the wait, which may have been long.
                Hold::Taken(branch) => return self.worktree.save().await.map(|_| branch),
                Hold::Busy(place) => format!("the agent in {} still has it", place.display()),
                Hold::CheckedOut(place) if place.exists() => {
                    format!("it is checked out in {}. Switch to another branch there", place.display())
                }
                Hold::CheckedOut(place) => {
                    format!("git has it checked out in {}, which is gone. Run git worktree prune", place.display())
                }
            };
            if Instant::now() >= deadline {
                bail!("it cannot have the branch {name}: {obstacle}.");
            }
            if pause == FIRST_PAUSE {
                (self.events)(Event::Notice(format!("waits for the branch {name}: {obstacle}.")));
            }
            self.stop.run_until_cancelled(tokio::time::sleep(pause)).await.context("it was stopped")?;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }
}
