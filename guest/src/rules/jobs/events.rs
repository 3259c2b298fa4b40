//! Telling a person what has happened. It is read from the log, so that no change is missed between two looks.

use serde::de::DeserializeOwned;

use super::memory::Memory;
use crate::model::error::Result;
use crate::model::facts::TASK;
use crate::model::job::Job;
use crate::model::names::RoomName;
use crate::model::record::Record;
use crate::model::task::{MAX_SETBACKS, Note, Plan, State, Status, Task};
use crate::rules::threads::shorten;
use crate::rules::{Context, board};
use crate::store::{Room, Select, Tag};
use crate::wit::board::{BoardItem, BoardItemKind};
use crate::wit::jobs::JobEvent;

const NOTE_CHARS: usize = 200;
const SHORT_COMMIT_CHARS: usize = 7;

/// The changes of tasks since the memory's line.
pub fn of_tasks(room: &dyn Room, job: &Job, plan: &Plan, memory: &mut Memory) -> Result<Vec<JobEvent>> {
    let mut events = Vec::new();
    let last_seq = room.head()?.last_seq;
    for row in room.select(Select::oldest(memory.seq.saturating_add(1)..u64::MAX).with([Tag::Sets(TASK)]))? {
        let row = row?;
        room.with_record(&row, |line| {
            events.extend(addition(job, &line));
            for key in line.sets.keys() {
                let [TASK, id, "state"] = Vec::from_iter(key.split('/'))[..] else { continue };
                let (Some(task), Some(status)) = (plan.get(id), value::<Status>(&line, key)) else { continue };
                let before = memory.states.insert(id.into(), status.state).unwrap_or_default();
                let note = value::<Note>(&line, &format!("{TASK}/{id}/note/{}", row.seq)).and_then(|note| note.text);
                events.extend(Change { task, before, status, by: &line.agent_name, note }.event());
            }
        })?;
    }
    memory.seq = last_seq;
    Ok(events)
}

fn value<T: DeserializeOwned>(line: &Record, key: &str) -> Option<T> {
    serde_json::from_str(line.sets.get(key)?.get()).ok()
}

fn addition(job: &Job, line: &Record) -> Option<JobEvent> {
    let is_definition = |key: &&String| matches!(Vec::from_iter(key.split('/'))[..], [TASK, _]);
    let count = line.sets.keys().filter(is_definition).count();
    let verb = if job.lead() == Some(&line.agent_name) { "planned" } else { "added" };
    let words = format!("{verb} {count} {}", if count == 1 { "task" } else { "tasks" });
    (count > 0).then(|| JobEvent { agent_name: line.agent_name.to_string(), task: None, words })
}

/// One line's change of one task.
struct Change<'c> {
    task: &'c Task,
    before: State,
    status: Status,
    by: &'c str,
    note: Option<String>,
}

impl Change<'_> {
    fn event(&self) -> Option<JobEvent> {
        let last_holder = self.status.handed_over_from.as_deref().filter(|_| self.before.is_held());
        let agent = self.status.holder.as_deref().or(last_holder).unwrap_or(self.by);
        let words = (self.before != self.status.state).then(|| self.words(agent))?;
        Some(JobEvent { agent_name: agent.into(), task: Some(self.task.id.clone()), words })
    }

    fn words(&self, agent: &str) -> String {
        let by = if self.by == agent { String::new() } else { format!(" by {}", self.by) };
        let why = self.reason();
        match (self.before, self.status.state) {
            (State::Review, State::Working) => format!("sent back{by}{why}"),
            (State::Checking | State::Landing, State::Working) => format!("sent back{why}"),
            (_, State::Working) => "taken".into(),
            (State::Review, State::Landing) => format!("approved by {}", self.by),
            (State::Checking, State::Landing) => "passes the check".into(),
            (_, State::Checking | State::Landing) => "handed in".into(),
            (_, State::Review) => format!("waits for {}'s review", self.task.reviewer().unwrap_or_default()),
            (_, State::Done) => self.completion(&by),
            (_, State::Failed) => format!("failed{why}"),
            (_, State::Stuck) => format!("stuck after {MAX_SETBACKS} setbacks{why}"),
            (_, State::Cancelled) => format!("cancelled{by}{why}"),
            (State::Working, State::Ready) if by.is_empty() => format!("given back{why}"),
            (_, State::Ready | State::Blocked) => format!("reopened{by}{why}"),
        }
    }

    fn completion(&self, by: &str) -> String {
        let Some(merge) = &self.status.landed else {
            return if self.status.is_unchanged {
                "done, with nothing changed".into()
            } else {
                format!("set to done{by}")
            };
        };
        let mut words = format!("landed {}", String::from_iter(merge.chars().take(SHORT_COMMIT_CHARS)));
        if let Some(reviewer) = &self.status.approved_by {
            words += &format!(", approved by {reviewer}");
        }
        if self.status.is_flaky {
            words += ", though its check was flaky";
        }
        words
    }

    /// The first line of the note, after a colon.
    fn reason(&self) -> String {
        let Some(first_line) = self.note.as_deref().and_then(|note| note.trim().lines().next()) else {
            return String::new();
        };
        let mut reason = format!(": {first_line}");
        shorten(&mut reason, NOTE_CHARS);
        reason
    }
}

/// What the board newly needs any person for.
pub fn calls_for_a_person(
    cx: &Context,
    room_name: &RoomName,
    scope: &CallScope,
    memory: &mut Memory,
) -> Result<Vec<String>> {
    let board = board::get_board(cx, Some(room_name.to_string()), Some(scope.person.clone()))?;
    let earlier = std::mem::take(&mut memory.calls);
    let mut calls = Vec::new();
    for item in board.needs_you.iter().chain(&board.needs_others).filter(|item| scope.covers(item)) {
        let call = match item.id.as_ref().or(item.agent_name.as_ref()) {
            Some(subject) => format!("{subject}: {}", item.text),
            None => item.text.clone(),
        };
        let hash = board::key_of(item);
        memory.calls.insert(hash);
        if !earlier.contains(&hash) {
            calls.push(call);
        }
    }
    Ok(calls)
}

/// Which of the board's items are this job's to announce.
pub struct CallScope {
    pub person: String,
    pub task_ids: Vec<String>,
}

impl CallScope {
    fn covers(&self, item: &BoardItem) -> bool {
        match item.kind {
            BoardItemKind::Task => item.id.as_ref().is_some_and(|id| self.task_ids.contains(id)),
            // The runners and the queue tell the host of these themselves, as they happen.
            BoardItemKind::Refusal | BoardItemKind::Failure | BoardItemKind::Queue => false,
            _ => true,
        }
    }
}
