//! One task, with all that the facts say about it.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::notes::Notes;
use super::outline::RECENT_LINES;
use super::status::{State, Status};
use crate::model::facts::{TASK, fact};
use crate::model::time;
use crate::model::usage::Usage;

/// The value of `task/ID`.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Definition {
    /// Its place in the order of adding.
    pub number: u32,
    pub author: String,
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    #[serde(rename = "for", skip_serializing_if = "Option::is_none")]
    pub assignee: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reviewer: Option<String>,
    /// The number of the job to whose limit it counts, if an agent has added it during one.
    #[serde(rename = "job", skip_serializing_if = "Option::is_none")]
    pub counts_for_job: Option<u32>,
}

/// The value of `task/ID/note/SEQ`.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Note {
    pub agent_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_attachment: bool,
}

/// The value of `task/ID/changes`: the files of a commit that deserve a closer look.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Changes {
    pub commit: String,
    pub outside_paths: Vec<String>,
    pub changed_tests: Vec<String>,
}

/// The knowledge that one of a task's paths overlaps a key. It stays true whatever becomes of the task and the key.
#[derive(Clone)]
pub struct Overlap {
    /// The position that the path had among those of the task.
    pub at: usize,
    pub path: String,
    pub key: String,
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Task {
    pub id: String,
    /// With its text, paths and reviewer as they are now.
    pub definition: Definition,
    pub status: Status,
    /// A checkpoint stores these apart from the rest.
    #[serde(skip)]
    pub notes: Notes,
    /// The value of `task/ID/usage`: what each agent's turns have used for it, apart from perhaps the latest.
    pub usage: BTreeMap<String, Usage>,
    /// These may be of an earlier commit. [`Task::changes`] has those of the present one.
    pub last_changes: Option<Box<Changes>>,
    /// The stored state, or `Blocked`.
    pub state: State,
    /// The time of the last line that added it or changed its status, unless that line is gone.
    pub changed_ms: Option<i64>,
    /// The `seq`s of the lines about it that are still in the log, in ascending order.
    pub line_seqs: Vec<u64>,
    /// What was last found to be in the way of its paths. It only saves work, and is never stored.
    #[serde(skip)]
    pub last_overlap: RefCell<Option<Box<Overlap>>>,
}

impl Task {
    pub fn needs(&self) -> &[String] {
        self.status.needs.as_ref().unwrap_or(&self.definition.needs)
    }

    /// The only agent that may take it, if there is one.
    pub fn assignee(&self) -> Option<&str> {
        let name = self.status.assignee.as_deref().or(self.definition.assignee.as_deref());
        name.filter(|name| !name.is_empty())
    }

    pub fn reviewer(&self) -> Option<&str> {
        self.definition.reviewer.as_deref()
    }

    /// Empty if it has none.
    pub fn holder(&self) -> &str {
        self.status.holder.as_deref().unwrap_or_default()
    }

    /// What the queue has noticed in the commit that is handed in, if anything.
    pub fn changes(&self) -> Option<&Changes> {
        self.last_changes.as_deref().filter(|changes| self.status.commit.as_ref() == Some(&changes.commit))
    }

    /// What was handed in for it and must not reach the team's branch with another task, oldest first.
    pub fn unlanded_commits(&self) -> &[String] {
        // A task that was done before the room landed work is part of the tasks that need it.
        let is_accepted = self.status.state == State::Done && !self.status.is_unchanged;
        if is_accepted { &[] } else { &self.status.history.commits }
    }

    /// The last of [`Self::line_seqs`], which an outline has too.
    pub fn recent_line_seqs(&self) -> &[u64] {
        &self.line_seqs[self.line_seqs.len().saturating_sub(RECENT_LINES)..]
    }

    pub fn changed_at(&self) -> Option<String> {
        self.changed_ms.map(|ms| time::format(ms as u64))
    }

    pub fn is_reviewed_by(&self, agent: &str) -> bool {
        self.reviewer().is_some_and(|reviewer| reviewer.eq_ignore_ascii_case(agent))
    }

    pub fn was_given_back_by(&self, agent: &str) -> bool {
        self.status.history.given_back_by.iter().any(|name| name.eq_ignore_ascii_case(agent))
    }

    /// Whether this agent may be given it once it is ready.
    pub fn is_offered_to(&self, agent: &str) -> bool {
        let is_for_it = self.assignee().is_none_or(|assignee| assignee.eq_ignore_ascii_case(agent));
        is_for_it && !self.was_given_back_by(agent) && !self.is_reviewed_by(agent)
    }

    /// Whether someone else has ended this agent's work on it, or its review.
    pub fn was_taken_from(&self, agent: &str) -> bool {
        self.status.history.taken_from.iter().any(|name| name.eq_ignore_ascii_case(agent)) && !self.waits_for(agent)
    }

    /// Whether an agent has cancelled it after it had failed or got stuck. The work is then still missing.
    pub fn was_abandoned(&self) -> bool {
        self.state == State::Cancelled && self.status.history.was_at_dead_end
    }

    /// What its holder wrote when it set the task to done, if that is yet to be committed.
    pub fn note_of_intent(&self) -> Option<&str> {
        let note = self.notes.get(&self.status.intent?.note?)?;
        note.text.as_deref().filter(|text| !text.trim().is_empty())
    }

    /// Whether it is this agent's to work on, or to review.
    pub fn waits_for(&self, agent: &str) -> bool {
        match self.state {
            State::Working => self.holder() == agent,
            State::Review => self.is_reviewed_by(agent),
            _ => false,
        }
    }

    /// The fact that sets one part of it, such as `text` or `note/7`.
    pub fn fact(&self, part: &str, value: &impl Serialize) -> (String, Box<RawValue>) {
        fact(format!("{TASK}/{}/{part}", self.id), value)
    }

    pub fn status_fact(&self, status: &Status) -> (String, Box<RawValue>) {
        self.fact("state", status)
    }
}
