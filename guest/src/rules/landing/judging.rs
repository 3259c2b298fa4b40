//! What follows from a trial.

use super::choosing::pledge_of;
use super::hindrances;
use super::memory::{Doubt, Entry, Memory, RefusedWork, Replay, Test};
use super::moves::Moves;
use crate::model::error::Result;
use crate::model::task::{Plan, State, Task};
use crate::rules::tasks::commits;
use crate::wit::landing::{BranchMove, Merged, TrialResult};

const CANNOT_BE_MERGED: &str = "It cannot be merged with the team's branch.";

pub struct Judge<'j, 'm> {
    pub plan: &'m Plan,
    pub result: &'j TrialResult,
    /// False in a pause, and while there is an obstacle.
    pub may_land: bool,
    pub memory: &'j mut Memory,
    pub moves: &'j mut Moves<'m>,
}

impl<'m> Judge<'_, 'm> {
    /// Gives the move of the branch, if it has pledged one.
    pub fn judge(mut self) -> Result<Option<BranchMove>> {
        let Self { plan, result, .. } = self;
        let Some(entries) = self.memory.trial.take() else { return Ok(None) };
        commits::parse_id(&result.head)?;
        if entries.is_empty() {
            self.judge_branch()?;
            return Ok(None);
        }
        let task_of = |id: &str| entries.iter().find(|entry| entry.id == id)?.task(plan);

        for left_out in &result.left_out {
            // With nothing merged before it, keeping its place would repeat this trial for ever.
            let reason = left_out.reason.as_deref().or(result.merged.is_empty().then_some(CANNOT_BE_MERGED));
            if let (Some(task), Some(reason)) = (task_of(&left_out.id), reason) {
                let work = RefusedWork::of(task, &left_out.files, left_out.diff.clone());
                self.moves.send_back(task, &result.head, reason, work)?;
            }
        }
        // If a task has changed meanwhile, the tree that was tried is one that nobody wants.
        let tried = result.merged.iter().map(|merged| Some((task_of(&merged.id)?, merged)));
        let Some(tried) = tried.collect::<Option<Vec<_>>>() else { return Ok(None) };
        match (&result.failure, &tried[..]) {
            (_, []) => {}
            (None, _) => return self.accept(&tried),
            (Some(failure), [(task, merged)]) => self.suspect(task, failure, merged)?,
            (Some(_), _) => {
                self.memory.apart.extend(tried.iter().map(|(task, _)| Entry::of(task)));
                self.memory.replay = Some(Replay { head: result.head.clone(), left: tried.len() });
            }
        }
        Ok(None)
    }

    fn suspect(&mut self, task: &Task, failure: &str, merged: &Merged) -> Result<()> {
        let work = RefusedWork::of(task, &merged.files, merged.diff.clone());
        let head = &self.result.head;
        let is_second_failure = self.has_failed_before(task);
        self.memory.replay = None;
        if is_second_failure && self.plan.queue().is_some_and(|queue| queue.is_from_red) {
            return self.moves.send_back(task, head, failure, work);
        }
        let next = if is_second_failure { Test::BranchAlone } else { Test::SuspectAgain };
        let suspect = Entry::of(task);
        self.memory.doubt = Some(Doubt { suspect, head: head.clone(), failure: failure.into(), work, next });
        Ok(())
    }

    /// Whether the task has failed alone with the branch as it is now.
    fn has_failed_before(&self, task: &Task) -> bool {
        self.memory.doubt.as_ref().is_some_and(|doubt| doubt.suspect.id == task.id && doubt.head == self.result.head)
    }

    fn judge_branch(&mut self) -> Result<()> {
        let Self { plan, result, .. } = *self;
        match (&result.failure, self.memory.doubt.take()) {
            (Some(_), Some(doubt)) if doubt.next == Test::BranchAlone => {
                self.memory.doubt = Some(Doubt { next: Test::BranchAgain, ..doubt });
            }
            (Some(failure), _) => {
                self.memory.apart.clear();
                hindrances::begin_halt(self.moves, &self.memory.conditions, failure);
            }
            // A branch that has moved says nothing about the failure, so the suspect is then tried anew.
            (None, Some(doubt)) if doubt.head == result.head => {
                if let Some(task) = doubt.suspect.task(plan) {
                    self.moves.send_back(task, &doubt.head, &doubt.failure, doubt.work)?;
                }
            }
            (None, _) => hindrances::end_halt(self.moves),
        }
        Ok(())
    }

    fn accept(&mut self, tried: &[(&'m Task, &Merged)]) -> Result<Option<BranchMove>> {
        let head = &self.result.head;
        let mut pledges = Vec::new();
        let mut is_on_head = true;
        for (task, merged) in tried {
            match &merged.merge {
                // It is part of an earlier candidate, so it keeps its place until that one has landed or gone.
                None if !is_on_head => {}
                None if task.state == State::Landing && !self.may_land => {}
                None => self.moves.accept_without_merge(task, head, merged)?,
                Some(_) if task.state == State::Checking => {
                    let is_flaky = self.has_failed_before(task);
                    self.moves.pass(task, merged, is_flaky)?;
                }
                Some(merge) if self.may_land => {
                    let merge = commits::parse_id(merge)?;
                    let is_flaky = self.completes_replay(task, &merge) || self.has_failed_before(task);
                    self.moves.pledge(task, &merge, merged, is_flaky)?;
                    pledges.push(pledge_of(task, &merge));
                }
                Some(_) => {}
            }
            is_on_head &= merged.merge.is_none();
        }
        let new_head = pledges.last().map(|pledge| pledge.merge.clone());
        Ok(new_head.map(|new_head| BranchMove { old_head: head.clone(), new_head, pledges }))
    }

    /// Notes that a task is landing, and says whether it is the last of some that had failed together.
    fn completes_replay(&mut self, task: &Task, merge: &str) -> bool {
        let was_among_them = self.memory.apart.iter().any(|entry| entry.id == task.id);
        let replay = self.memory.replay.take().filter(|replay| was_among_them && replay.head == self.result.head);
        let Some(Replay { left, .. }) = replay else { return false };
        self.memory.replay = (left > 1).then(|| Replay { head: merge.into(), left: left - 1 });
        left == 1
    }
}
