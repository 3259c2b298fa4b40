//! A room's tasks, folded from its facts, so that no question about them has to look at them all.
//!
//! `task/ID` is a task as it was added, `task/ID/state` where it stands, and `task/ID/note/SEQ` a note.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::facts::{TASK, fact};
use crate::wit::tasks::TaskState;

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Never stored: it is `Ready` with a need that is not done.
    Blocked,
    #[default]
    Ready,
    Working,
    Review,
    Done,
    Failed,
    Cancelled,
}

impl State {
    pub const ALL: [Self; 7] =
        [Self::Blocked, Self::Ready, Self::Working, Self::Review, Self::Done, Self::Failed, Self::Cancelled];

    pub fn name(self) -> &'static str {
        ["blocked", "ready", "working", "review", "done", "failed", "cancelled"][self as usize]
    }

    pub fn is_held(self) -> bool {
        matches!(self, Self::Working | Self::Review)
    }

    pub fn has_ended(self) -> bool {
        matches!(self, Self::Done | Self::Failed | Self::Cancelled)
    }
}

impl From<State> for TaskState {
    fn from(state: State) -> Self {
        match state {
            State::Blocked => Self::Blocked,
            State::Ready => Self::Ready,
            State::Working => Self::Working,
            State::Review => Self::Review,
            State::Done => Self::Done,
            State::Failed => Self::Failed,
            State::Cancelled => Self::Cancelled,
        }
    }
}

impl From<TaskState> for State {
    fn from(state: TaskState) -> Self {
        match state {
            TaskState::Blocked => Self::Blocked,
            TaskState::Ready => Self::Ready,
            TaskState::Working => Self::Working,
            TaskState::Review => Self::Review,
            TaskState::Done => Self::Done,
            TaskState::Failed => Self::Failed,
            TaskState::Cancelled => Self::Cancelled,
        }
    }
}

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
}

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub state: State,
    /// Who holds it, or last did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holder: Option<String>,
    /// When the holder had joined. Another time means that it has left in between.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub joined_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handed_over_from: Option<String>,
    /// These two replace the definition's. An empty name is anyone.
    #[serde(rename = "for", skip_serializing_if = "Option::is_none")]
    pub assignee: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needs: Option<Vec<String>>,
    /// The `seq` of the closing note.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<u64>,
    /// The `seq` and the SHA-256 of the holder's last attachment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handed_in: Option<(u64, String)>,
    /// Whoever it waits for has stopped without ending it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stalled: bool,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Note {
    pub agent_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_attachment: bool,
}

#[derive(Clone, Default)]
pub struct Task {
    pub id: String,
    pub definition: Definition,
    pub status: Status,
    pub notes: BTreeMap<u64, Note>,
    /// The stored state, or `Blocked`.
    pub state: State,
    /// Of the last line that added or changed it, unless that line is gone.
    pub changed_ms: Option<i64>,
}

impl Task {
    pub fn needs(&self) -> &[String] {
        self.status.needs.as_ref().unwrap_or(&self.definition.needs)
    }

    pub fn assignee(&self) -> Option<&str> {
        self.status.assignee.as_deref().or(self.definition.assignee.as_deref()).filter(|name| !name.is_empty())
    }

    pub fn changed_at(&self) -> Option<String> {
        self.changed_ms.map(|ms| super::time::format(ms as u64))
    }

    pub fn handed_in_seq(&self) -> Option<u64> {
        self.status.handed_in.as_ref().map(|(seq, _)| *seq)
    }

    pub fn holder(&self) -> &str {
        self.status.holder.as_deref().unwrap_or_default()
    }

    pub fn is_reviewed_by(&self, agent: &str) -> bool {
        self.definition.reviewer.as_ref().is_some_and(|reviewer| reviewer.eq_ignore_ascii_case(agent))
    }

    /// Whether it is this agent's to work on, or to review.
    pub fn waits_for(&self, agent: &str) -> bool {
        match self.state {
            State::Working => self.holder() == agent,
            state => state == State::Review && self.is_reviewed_by(agent),
        }
    }

    pub fn status_fact(&self, status: &Status) -> (String, Box<RawValue>) {
        fact(format!("{TASK}/{}/state", self.id), status)
    }
}

#[derive(Clone, Default)]
pub struct Plan {
    tasks: Vec<Task>,
    places: BTreeMap<String, usize>,
    /// May name tasks that no longer have the need.
    dependents: BTreeMap<String, BTreeSet<usize>>,
    /// For each state, the number and the place of its tasks.
    by_state: [BTreeSet<(u32, usize)>; 7],
    unended_by_author: BTreeMap<String, u32>,
}

impl Plan {
    pub fn count(&self) -> usize {
        self.tasks.len()
    }

    pub fn get(&self, id: &str) -> Option<&Task> {
        self.places.get(id).map(|place| &self.tasks[*place])
    }

    /// Oldest first.
    pub fn all(&self) -> Vec<&Task> {
        let mut tasks = Vec::from_iter(&self.tasks);
        tasks.sort_by_key(|task| task.definition.number);
        tasks
    }

    /// Oldest first.
    pub fn in_state(&self, state: State) -> impl DoubleEndedIterator<Item = &Task> + ExactSizeIterator {
        self.by_state[state as usize].iter().map(|(_, place)| &self.tasks[*place])
    }

    pub fn held(&self) -> impl Iterator<Item = &Task> {
        self.in_state(State::Working).chain(self.in_state(State::Review))
    }

    pub fn dependents<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Task> {
        let tasks = self.dependents.get(id).into_iter().flatten().map(|place| &self.tasks[*place]);
        tasks.filter(move |task| task.needs().iter().any(|need| need == id))
    }

    pub fn unended_of(&self, author: &str) -> u32 {
        self.unended_by_author.get(author).copied().unwrap_or(0)
    }

    pub fn is_done(&self, id: &str) -> bool {
        self.get(id).is_some_and(|task| task.status.state == State::Done)
    }

    /// Takes in a fact. One that is not understood is passed over.
    pub fn apply(&mut self, key: &str, json: &str, set_ms: Option<i64>) -> Option<()> {
        match key.split('/').collect::<Vec<_>>()[..] {
            [TASK, id] => {
                let definition = serde_json::from_str(json).ok()?;
                let place = *self.places.entry(id.into()).or_insert(self.tasks.len());
                if place == self.tasks.len() {
                    self.tasks.push(Task { id: id.into(), ..Task::default() });
                }
                self.change(place, |task| (task.definition, task.changed_ms) = (definition, set_ms));
            }
            [TASK, id, "state"] => {
                let (place, status) = (*self.places.get(id)?, serde_json::from_str(json).ok()?);
                let was_done = self.is_done(id);
                self.change(place, |task| (task.status, task.changed_ms) = (status, set_ms));
                if was_done != self.is_done(id) {
                    self.dependents.get(id)?.clone().into_iter().for_each(|place| self.file(place));
                }
            }
            [TASK, id, "note", seq] => {
                self.tasks[*self.places.get(id)?].notes.insert(seq.parse().ok()?, serde_json::from_str(json).ok()?);
            }
            _ => {}
        }
        Some(())
    }

    fn change(&mut self, place: usize, change: impl FnOnce(&mut Task)) {
        let task = &mut self.tasks[place];
        if self.by_state[task.state as usize].remove(&(task.definition.number, place)) && !task.state.has_ended() {
            self.unended_by_author.entry(task.definition.author.clone()).and_modify(|count| *count -= 1);
        }
        change(task);
        if !task.status.state.has_ended() {
            *self.unended_by_author.entry(task.definition.author.clone()).or_default() += 1;
        }
        task.needs().iter().for_each(|need| _ = self.dependents.entry(need.clone()).or_default().insert(place));
        self.file(place);
    }

    /// Works out a task's state, and lists it under that.
    fn file(&mut self, place: usize) {
        let task = &self.tasks[place];
        let is_blocked = task.status.state == State::Ready && !task.needs().iter().all(|need| self.is_done(need));
        let (state, entry) =
            (if is_blocked { State::Blocked } else { task.status.state }, (task.definition.number, place));
        self.by_state[task.state as usize].remove(&entry);
        self.by_state[state as usize].insert(entry);
        self.tasks[place].state = state;
    }
}

/// A fact without the words that a redacted message gave it. `None` if it has none.
pub fn without_words(key: &str, json: &str) -> Option<Box<RawValue>> {
    match key.split('/').collect::<Vec<_>>()[..] {
        [TASK, _] => {
            Some(fact(key, &Definition { text: super::record::REDACTED.into(), ..serde_json::from_str(json).ok()? }).1)
        }
        [TASK, _, "note", _] => {
            Some(fact(key, &Note { text: None, has_attachment: false, ..serde_json::from_str(json).ok()? }).1)
        }
        _ => None,
    }
}
