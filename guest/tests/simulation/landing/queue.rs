//! A stand-in for the host's side of the merge queue, with git and the check, in room `r`.

use std::collections::{BTreeMap, BTreeSet};

use agent_rooms_guest::model::error::Result;
use agent_rooms_guest::rules::{Context, landing, tasks};
use agent_rooms_guest::wit::landing::{
    ChangedFile, LeftOut, Merged, Pledge, QueueQuery, QueueReport, QueueStep, Settlement, Trial, TrialResult,
};
use agent_rooms_guest::wit::tasks::{NewTask, TaskState, TaskUpdate};
use agent_rooms_guest::wit::turns::TaskCommit;

use crate::calls::{update, with_room};
use crate::world::World;

/// What a commit does to a trial.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Nature {
    Good,
    Red,
    /// Fails the next check only.
    Flaky,
    Conflicting,
    /// Fails together with any other of its kind.
    Rival,
}

pub struct Queue {
    pub world: World,
    pub query: QueueQuery,
    /// The team's branch, oldest first.
    pub branch: Vec<Pledge>,
    pub natures: BTreeMap<String, Nature>,
    /// The files that every commit changes.
    pub files: Vec<ChangedFile>,
    /// How many of the next checks fail, whatever is checked.
    pub failures_to_come: u32,
    /// The ids of the candidates of each check that has run, joined.
    pub checks: Vec<String>,
    /// Each tree is the commits that it has.
    pub passed: BTreeSet<Vec<String>>,
    pub needs_person: Option<String>,
    ids_given: u64,
}

impl Queue {
    pub fn new() -> Self {
        Self::open(with_room(0))
    }

    pub fn open(world: World) -> Self {
        let (conditions, obstacle, report, memory) = Default::default();
        let query = QueueQuery { room_name: "r".into(), conditions, obstacle, report, memory };
        let (branch, natures, files, failures_to_come, checks, passed, needs_person) = Default::default();
        let mut queue =
            Self { world, query, branch, natures, files, failures_to_come, checks, passed, needs_person, ids_given: 0 };
        queue.restart(false);
        queue
    }

    /// After a kill, which loses all that is not in the room or in git.
    pub fn restart(&mut self, is_from_red: bool) {
        self.query.report = None;
        self.query.memory = None;
        landing::open_queue(&self.world.alone(), "r".into(), is_from_red).unwrap();
        landing::keep_queue(&self.world.alone(), "r".into(), true).unwrap();
    }

    pub fn commit(&mut self, nature: Nature) -> String {
        self.ids_given += 1;
        let commit = format!("{:07x}{:033}", self.ids_given, 0);
        self.natures.insert(commit.clone(), nature);
        commit
    }

    pub fn head(&self) -> String {
        self.branch.last().map_or("0".repeat(40), |landed| landed.merge.clone())
    }

    pub fn tree(&self) -> Vec<String> {
        self.branch.iter().map(|landed| landed.commit.clone()).collect()
    }

    pub fn landed(&self) -> String {
        self.branch.iter().map(|landed| landed.id.as_str()).collect()
    }

    /// Adds a task, which an agent of the same name takes.
    pub fn begin(&self, task: NewTask) {
        let id = task.id.clone();
        self.world.add(task);
        tasks::take_task(&self.world.alone(), id.clone(), "r".into(), Some(id)).unwrap();
    }

    /// Adds a task that is handed in at once, and gives its commit.
    pub fn hand_in(&mut self, task: NewTask, nature: Nature) -> String {
        let (id, commit) = (task.id.clone(), self.commit(nature));
        self.begin(task);
        self.done(&id, &id, Some(&commit)).unwrap();
        commit
    }

    /// The agent `pat` is a person.
    pub fn done(&self, agent: &str, id: &str, commit: Option<&str>) -> Result<TaskState> {
        self.change(TaskUpdate { commit: commit.map(Into::into), ..update(agent, id, TaskState::Done) })
    }

    pub fn change(&self, change: TaskUpdate) -> Result<TaskState> {
        let person = Some(change.agent_name == "pat");
        Ok(tasks::update_task(&self.world.alone(), TaskUpdate { person, ..change })?.state)
    }

    pub fn state(&self, id: &str) -> TaskState {
        self.world.task(id).state
    }

    pub fn ask(&mut self) -> QueueStep {
        self.ask_in(&self.world.alone()).unwrap()
    }

    /// After a failure the query is as it was, and can be repeated.
    pub fn ask_in(&mut self, cx: &Context) -> Result<QueueStep> {
        self.query.conditions = Some(self.head());
        let decision = landing::next_queue_step(cx, self.query.clone())?;
        self.query.report = None;
        self.query.memory = Some(decision.memory);
        self.needs_person = decision.needs_person;
        Ok(decision.step)
    }

    /// Does a step, and keeps its report for the next question.
    pub fn perform(&mut self, step: QueueStep) {
        self.query.report = match step {
            QueueStep::Check(trial) => Some(QueueReport::Tried(self.try_out(trial))),
            QueueStep::Land(change) => {
                if change.old_head == self.head() {
                    self.branch.extend(change.pledges.clone());
                    assert_eq!(self.head(), change.new_head);
                    assert!(self.passed.contains(&self.tree()), "a tree has landed that has not passed");
                }
                Some(self.settlement(&change.pledges))
            }
            QueueStep::Recover(open) => Some(self.settlement(&open.pledges)),
            QueueStep::Rest => None,
        };
    }

    pub fn step(&mut self) {
        let step = self.ask();
        self.perform(step);
    }

    /// Until the queue rests.
    pub fn run(&mut self) {
        for _ in 0..200 {
            match self.ask() {
                QueueStep::Rest => return,
                step => self.perform(step),
            }
        }
        panic!("the queue never rests");
    }

    fn settlement(&self, pledges: &[Pledge]) -> QueueReport {
        let landed = pledges.iter().filter(|pledge| self.branch.contains(pledge));
        let landed = landed.map(|pledge| TaskCommit { id: pledge.id.clone(), commit: pledge.merge.clone() });
        QueueReport::Settled(Settlement { landed: landed.collect() })
    }

    fn try_out(&mut self, trial: Trial) -> TrialResult {
        let mut result = TrialResult { head: self.head(), merged: Vec::new(), left_out: Vec::new(), failure: None };
        let mut tree = self.tree();
        for candidate in &trial.candidates {
            let id = candidate.id.clone();
            if self.natures.get(&candidate.commit) == Some(&Nature::Conflicting) {
                let reason = Some("It conflicts in a.txt.".into());
                result.left_out.push(LeftOut { id, reason, diff: None, files: Vec::new() });
                continue;
            }
            let is_new = candidate.commit != result.head && !tree.contains(&candidate.commit);
            tree.extend(is_new.then(|| candidate.commit.clone()));
            let merge = is_new.then(|| self.commit(Nature::Good));
            let diff = candidate.needs_diff.then(|| format!("+{}", candidate.commit));
            result.merged.push(Merged { id, merge, files: self.files.clone(), diff });
        }
        let has_nothing_to_check = result.merged.is_empty() && !trial.candidates.is_empty();
        if !has_nothing_to_check && (trial.is_afresh || !self.passed.contains(&tree)) {
            self.checks.push(result.merged.iter().map(|merged| merged.id.as_str()).collect());
            result.failure = self.check(tree);
        }
        result
    }

    fn check(&mut self, tree: Vec<String>) -> Option<String> {
        let count = |nature| tree.iter().filter(|commit| self.natures[*commit] == nature).count();
        let fails =
            self.failures_to_come > 0 || count(Nature::Red) + count(Nature::Flaky) > 0 || count(Nature::Rival) > 1;
        self.failures_to_come = self.failures_to_come.saturating_sub(1);
        for commit in &tree {
            if self.natures[commit] == Nature::Flaky {
                self.natures.insert(commit.clone(), Nature::Good);
            }
        }
        if fails {
            return Some(format!("The check fails.\n{}\ntest_a is red, @lead", "output ".repeat(1000)));
        }
        self.passed.insert(tree);
        None
    }
}
