//! The job that `team run` works on. The fact `job` holds the room's last one, and `job-text` the person's words.
//!
//! The words are a fact of their own because they can be long, while the rest is read for every decision.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::budget::Budget;
use super::run::Role;
use super::task::{Plan, State, Task};
use super::usage::Usage;

/// Agents may add this many tasks to a job, so that a team cannot keep itself busy for ever.
pub const MAX_ADDED_BY_AGENTS: usize = 100;
const MAX_SITTINGS: usize = 30;

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Job {
    /// A room's first job is 1.
    pub number: u32,
    /// The person who last started a team on it.
    pub by: String,
    /// False for a job that only consists of the room's open tasks. `job-text` is then an earlier job's.
    pub has_text: bool,
    /// The tasks with this number or a higher one are its own.
    pub first_task: u32,
    /// Older tasks that it has taken over.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub adopted: BTreeSet<String>,
    /// The task that stands for all of it, if that has only the start of its text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub whole_task: Option<String>,
    pub agents: Vec<Teammate>,
    /// How many more turns the lead may have for planning. It is 0 once the job is planned.
    pub planning_turns_left: u32,
    /// The troubles with tasks that the lead has been told of, and that still last.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub told: BTreeSet<String>,
    /// As the team last read it.
    pub budget: Budget,
    /// The merges of its tasks that the team's branch was found to have lost.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub lost: BTreeSet<String>,

    /// Whether a team has been started, and has not said that it has stopped.
    pub is_attended: bool,
    /// When the last team was started.
    pub team_since_ms: u64,
    /// From when until when the clock has run, up to its last stop. Oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sittings: Vec<(u64, u64)>,
    /// When the clock was last started, if it is running.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub running_since_ms: Option<u64>,
    /// The time and the usage up to the clock's last stop.
    pub elapsed_ms: u64,
    pub used: Usage,
    /// The total of all the room's runs, from which further usage is counted.
    pub room_usage: Usage,
    /// The same two figures for each agent that has been in its team.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub shares: BTreeMap<String, Share>,
    /// Present once nothing could move, until something does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<End>,
}

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Teammate {
    pub name: String,
    pub role: Role,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Share {
    pub used: Usage,
    pub counted_from: Usage,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct End {
    pub is_success: bool,
    /// The number that the room's next task was to get.
    pub next_task: u32,
}

impl Job {
    pub fn contains(&self, task: &Task) -> bool {
        let is_later = self.end.is_some_and(|end| task.definition.number >= end.next_task);
        !self.comes_after(task) && !is_later
    }

    /// Whether the task is one that earlier jobs have left behind.
    pub fn comes_after(&self, task: &Task) -> bool {
        task.definition.number < self.first_task && !self.adopted.contains(&task.id)
    }

    /// Oldest first.
    pub fn tasks<'p>(&self, plan: &'p Plan) -> Vec<&'p Task> {
        plan.all().into_iter().filter(|task| self.contains(task)).collect()
    }

    /// The merge with which a task has landed, unless the team's branch has lost it.
    pub fn landed_merge<'t>(&self, task: &'t Task) -> Option<&'t String> {
        merge_of(task).filter(|merge| !self.lost.contains(*merge))
    }

    pub fn lost_merge<'t>(&self, task: &'t Task) -> Option<&'t String> {
        merge_of(task).filter(|merge| self.lost.contains(*merge))
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &str> {
        self.agents.iter().filter(move |agent| agent.role == role).map(|agent| agent.name.as_str())
    }

    pub fn has_teammate(&self, name: &str) -> bool {
        self.agents.iter().any(|agent| agent.name == name)
    }

    pub fn began_ms(&self) -> u64 {
        self.sittings.first().map(|(from_ms, _)| *from_ms).or(self.running_since_ms).unwrap_or(0)
    }

    /// The sittings if the clock stops at this total. Of too many, the two that are closest together become one.
    pub fn sittings_until(&self, elapsed_ms: u64) -> Vec<(u64, u64)> {
        let mut all = self.sittings.clone();
        let length_ms = elapsed_ms.saturating_sub(self.elapsed_ms);
        all.extend(self.running_since_ms.map(|since_ms| (since_ms, since_ms.saturating_add(length_ms))));
        if all.len() > MAX_SITTINGS
            && let Some(closest) = (1..all.len()).min_by_key(|at| all[*at].0.saturating_sub(all[at - 1].1))
        {
            let (_, to_ms) = all.remove(closest);
            all[closest - 1].1 = to_ms;
        }
        all
    }

    pub fn lead(&self) -> Option<&str> {
        self.with_role(Role::Lead).next()
    }

    pub fn is_planned(&self) -> bool {
        self.planning_turns_left == 0
    }

    pub fn is_to_be_planned_by(&self, agent: &str) -> bool {
        !self.is_planned() && self.lead() == Some(agent)
    }

    /// How many more tasks agents may add.
    pub fn tasks_left(&self, plan: &Plan) -> usize {
        let is_counted = |task: &&Task| task.definition.counts_for_job == Some(self.number);
        MAX_ADDED_BY_AGENTS.saturating_sub(plan.all().into_iter().filter(is_counted).count())
    }
}

fn merge_of(task: &Task) -> Option<&String> {
    task.status.landed.as_ref().filter(|_| task.state == State::Done)
}
