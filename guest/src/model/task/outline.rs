//! The outline of a plan: the part that hooks, the board and the taking of a task need. Its size depends on the open
//! tasks, and hardly on the plan's past.
//!
//! Here a task is *closed* if it is done or cancelled, and otherwise *open*. An outline has:
//!
//! - the open tasks, with their recent notes and lines;
//! - the closed tasks that those need, and the last ones that are done, with their closing notes;
//! - the ids of all other tasks, which are *left out*.
//!
//! It takes in new facts as a whole plan does. If one of them calls for something that it lacks, it is *outgrown*.

use std::collections::BTreeSet;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::definition::Task;
use super::notes::Notes;
use super::plan::Plan;
use super::status::{State, Status};

/// How many of the tasks that are done an outline has at least.
pub const RECENTLY_DONE: usize = 200;
/// An outline has more of an open task's last notes than fit into a reply of this size.
pub const RECENT_NOTES_BYTES: usize = 8000;
/// How many of an open task's last lines an outline knows of.
pub const RECENT_LINES: usize = 100;
/// In a reply, a note takes at least this much beside its words.
const BYTES_AROUND_A_NOTE: usize = 16;

/// The tasks that an outline leaves out. Their ids are kept as text, which costs next to nothing to read. Each has a
/// `/` on either side, since no id contains one.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct LeftOut {
    pub count: usize,
    done: String,
    cancelled: String,
}

impl LeftOut {
    fn add(&mut self, task: &Task) {
        let ids = if task.state == State::Done { &mut self.done } else { &mut self.cancelled };
        if ids.is_empty() {
            ids.push('/');
        }
        ids.push_str(&task.id);
        ids.push('/');
        self.count += 1;
    }

    pub fn state_of(&self, id: &str) -> Option<State> {
        let is_among =
            |ids: &str| !id.contains('/') && memmem::find(ids.as_bytes(), format!("/{id}/").as_bytes()).is_some();
        if is_among(&self.done) { Some(State::Done) } else { is_among(&self.cancelled).then_some(State::Cancelled) }
    }
}

impl Plan {
    /// The tasks of this plan's outline, in the order of their places, and those that it leaves out. The tasks are yet
    /// to be [`abridged`].
    pub(super) fn outline(&self) -> (Vec<&Task>, LeftOut) {
        let mut wanted = BTreeSet::new();
        wanted.extend(self.in_state(State::Done).rev().take(RECENTLY_DONE).map(|task| &task.id));
        for task in self.tasks.iter().filter(|task| !task.state.is_closed()) {
            wanted.extend(task.needs());
        }
        let mut tasks = Vec::new();
        let mut left_out = self.left_out.clone().unwrap_or_default();
        for task in &self.tasks {
            if !task.state.is_closed() || wanted.contains(&task.id) {
                tasks.push(task);
            } else {
                left_out.add(task);
            }
        }
        (tasks, left_out)
    }

    /// Whether this is an outline that would lack something after it has taken in a fact about this part of a task.
    pub(super) fn would_be_outgrown(&self, id: &str, part: &[&str], json: &str) -> bool {
        if self.is_whole() {
            return false;
        }
        let task = self.get_if_at_hand(id);
        match part {
            // Defining a task again can change its place in the order, and so which tasks are the last ones.
            [] => self.state_of(id).is_some(),
            ["state"] => {
                let Ok(status) = serde_json::from_str::<Status>(json) else { return false };
                let leaves_closed_state =
                    self.state_of(id).is_some_and(|state| state.is_closed() && state != status.state);
                leaves_closed_state || task.is_some_and(|task| names_missing_note(task, &status))
            }
            // A shorter note in the place of another could bring older ones into view.
            ["note", seq] => {
                task.is_some_and(|task| seq.parse().is_ok_and(|seq| task.notes.range(seq..u64::MAX).next().is_some()))
            }
            _ => false,
        }
    }

    /// Whether this is an outline that leaves out a need of this task.
    pub(super) fn lacks_a_need_of(&self, task: &Task) -> bool {
        !task.status.state.is_closed() && task.needs().iter().any(|need| self.leaves_out(need))
    }
}

/// The `seq`s of the notes that a status refers to.
fn named_notes(status: &Status) -> [Option<u64>; 2] {
    [status.result, status.intent.and_then(|intent| intent.note)]
}

fn names_missing_note(task: &Task, next: &Status) -> bool {
    let named_before = named_notes(&task.status);
    named_notes(next)
        .into_iter()
        .flatten()
        .any(|seq| !named_before.contains(&Some(seq)) && !task.notes.contains_key(&seq))
}

/// A task as an outline has it.
pub(super) fn abridged(task: &Task) -> Task {
    let mut kept = Vec::from_iter(named_notes(&task.status).into_iter().flatten());
    let mut line_seqs = Vec::new();
    if !task.state.is_closed() {
        kept.extend(recent_notes(task));
        kept.extend(task.notes.iter().rfind(|(_, note)| note.text.is_some()).map(|(seq, _)| *seq));
        line_seqs.extend(task.recent_line_seqs());
    }
    let mut notes = Notes::default();
    for (seq, note) in kept.iter().filter_map(|seq| task.notes.get_key_value(seq)) {
        notes.insert(*seq, note.clone());
    }
    Task { notes, line_seqs, ..task.clone() }
}

/// The `seq`s of the notes that a reply may show, and of at least one more that it cannot.
fn recent_notes(task: &Task) -> Vec<u64> {
    let mut seqs = Vec::new();
    let mut bytes = 0;
    for (seq, note) in task.notes.iter().rev() {
        seqs.push(*seq);
        if bytes > RECENT_NOTES_BYTES {
            break;
        }
        bytes += BYTES_AROUND_A_NOTE + note.agent_name.len() + note.text.as_ref().map_or(0, String::len);
    }
    seqs
}
