//! What one decision about an agent leaves for the next.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::model::task::{History, State, Task};

/// The host keeps it as text, so that a restart forgets no count.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Memory {
    pub told: Option<Told>,
    pub was_reminded: bool,
    /// How many of the room's tasks had ended. A change is progress, which allows more talk.
    pub ended_tasks: usize,
    pub turns_of_talk: u32,
    /// The start of the run that `failed_before` belongs to.
    pub run_started_ms: u64,
    /// The tasks that this run has only ever seen as failed. They are an earlier job's.
    pub failed_before: BTreeSet<String>,
}

impl Memory {
    /// Memory that cannot be read costs a few turns at worst, which is better than an agent that cannot start.
    pub fn read(text: Option<&str>) -> Self {
        text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    }

    pub fn write(&self) -> String {
        serde_json::to_string(self).expect("stored types have string keys")
    }
}

/// The task that the agent has had a turn for.
#[derive(Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Told {
    pub id: String,
    is_review: bool,
    /// A task that has come back, whoever sent it, or a hand-in that has been replaced, is news again.
    setbacks: u32,
    hand_ins: u32,
    intents: u32,
    attachment_seq: Option<u64>,
}

impl Told {
    pub fn of(task: &Task) -> Self {
        let History { setbacks, hand_ins, intents, .. } = task.status.history;
        let is_review = task.state == State::Review;
        let attachment_seq = task.status.handed_in_seq().filter(|_| is_review);
        Self { id: task.id.clone(), is_review, setbacks, hand_ins, intents, attachment_seq }
    }
}
