//! What one step of the queue leaves for the next.

use serde::{Deserialize, Serialize};

use super::changes;
use crate::model::task::{Changes, Plan, State, Task};
use crate::wit::landing::ChangedFile;

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Memory {
    /// The candidates of the trial that the host has been asked for, if it has.
    pub trial: Option<Vec<Entry>>,
    /// A digest of the conditions at the start of that trial.
    pub conditions: String,
    /// Those that have failed together, and are to be tried one by one.
    pub apart: Vec<Entry>,
    pub replay: Option<Replay>,
    pub doubt: Option<Doubt>,
}

impl Memory {
    /// Memory that cannot be read only costs checks.
    pub fn read(text: Option<&str>) -> Self {
        text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    }

    pub fn write(&self) -> String {
        serde_json::to_string(self).expect("stored types have string keys")
    }
}

/// A task as it was in the queue. What a trial finds holds only for as long as the task is still like this.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Entry {
    pub id: String,
    state: State,
    commit: Option<String>,
    place: u64,
    approved_by: Option<String>,
}

impl Entry {
    pub fn of(task: &Task) -> Self {
        let Task { id, status, state, .. } = task;
        let (commit, approved_by) = (status.commit.clone(), status.approved_by.clone());
        Self { id: id.clone(), state: *state, commit, place: status.place, approved_by }
    }

    /// The task, unless it has changed or has been pledged.
    pub fn task<'p>(&self, plan: &'p Plan) -> Option<&'p Task> {
        plan.get(&self.id).filter(|task| Self::of(task) == *self && task.status.pledge.is_none())
    }
}

/// Follows tasks that have failed together while they land one by one. If they all do, the last has passed on the very
/// tree that failed, and so the check is flaky.
#[derive(Clone, Deserialize, Serialize)]
pub struct Replay {
    /// Where the branch is if nothing else has moved it.
    pub head: String,
    pub left: usize,
}

/// A failure for which nobody has been blamed yet.
#[derive(Clone, Deserialize, Serialize)]
pub struct Doubt {
    pub suspect: Entry,
    /// Where the team's branch was.
    pub head: String,
    pub failure: String,
    pub work: RefusedWork,
    pub next: Test,
}

/// What git has found in a commit that may be sent back, so that a person can see what was refused.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct RefusedWork {
    /// Absent if the room has it already.
    pub diff: Option<String>,
    /// Absent if git has named no file.
    pub changes: Option<Changes>,
}

impl RefusedWork {
    pub fn of(task: &Task, files: &[ChangedFile], diff: Option<String>) -> Self {
        Self { diff, changes: (!files.is_empty()).then(|| changes::among(task, files)) }
    }
}

/// What is tried before the suspect is blamed, in this order.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
pub enum Test {
    SuspectAgain,
    BranchAlone,
    /// A halt may cost the night, so a flaky check must not be enough for one.
    BranchAgain,
}
