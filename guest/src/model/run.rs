//! What a room keeps about a member that `agent-rooms run` has started.
//!
//! It is part of the member's record and not of the log. So it is delivered to nobody, is in no history, and is not
//! touched by a pause, a prune or a clear.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::budget::Budget;
use super::spans::Span;
use super::usage::Usage;
use crate::wit::turns as wit;

/// The member's latest run, and the totals of all its runs in this room.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RunRecord {
    pub role: Role,
    pub has_worktree: bool,
    pub started_ms: u64,
    pub phase: Phase,
    /// When the phase or the task last changed.
    pub since_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// What it waits for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// Whether the member has been removed during this run, which its turn must not be able to undo.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub was_kicked: bool,
    /// The person who has told this run to stop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped_by: Option<String>,
    #[serde(skip_serializing_if = "Budget::is_unlimited")]
    pub budget: Budget,
    /// The message that says why it has given up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure_seq: Option<u64>,
    /// Oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refusals: Vec<Refusal>,
    /// The total of all its runs. It only grows, so a budget of any extent needs only the total at its start.
    pub usage: Usage,
    pub usage_at_start: Usage,
    /// Its totals for its latest tasks, until the tasks themselves have them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub task_usage: BTreeMap<String, Usage>,
    /// Hashes of the keys of the last attempts that were counted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub counted: Vec<u32>,
    /// What its runs have done during the room's job, up to the present phase. Oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub trail: Vec<Span>,
    /// When its last few runs have given up.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failures_ms: Vec<u64>,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    #[default]
    Worker,
    Reviewer,
    Lead,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Idle,
    Working,
    Waiting,
    #[default]
    Ended,
}

/// A command or a tool that the member's client has refused.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Refusal {
    pub command: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    pub at_ms: u64,
}

impl RunRecord {
    /// Whether it is in a turn, or between two attempts at one.
    pub fn is_busy(&self) -> bool {
        matches!(self.phase, Phase::Working | Phase::Waiting)
    }

    pub fn is_busy_with(&self, task_id: &str) -> bool {
        self.is_busy() && self.task.as_deref() == Some(task_id)
    }

    pub fn is_in(&self, phase: Phase, task: Option<&str>) -> bool {
        self.phase == phase && self.task.as_deref() == task
    }

    pub fn enter(&mut self, phase: Phase, task: Option<String>, detail: Option<String>, now_ms: u64) {
        if !self.is_in(phase, task.as_deref()) {
            self.since_ms = now_ms;
        }
        self.phase = phase;
        self.task = task;
        self.detail = detail;
    }
}

impl From<wit::Role> for Role {
    fn from(role: wit::Role) -> Self {
        match role {
            wit::Role::Worker => Self::Worker,
            wit::Role::Reviewer => Self::Reviewer,
            wit::Role::Lead => Self::Lead,
        }
    }
}

impl From<Role> for wit::Role {
    fn from(role: Role) -> Self {
        match role {
            Role::Worker => Self::Worker,
            Role::Reviewer => Self::Reviewer,
            Role::Lead => Self::Lead,
        }
    }
}

impl From<wit::RunState> for Phase {
    fn from(state: wit::RunState) -> Self {
        match state {
            wit::RunState::Idle => Self::Idle,
            wit::RunState::Working => Self::Working,
            wit::RunState::Waiting => Self::Waiting,
        }
    }
}
