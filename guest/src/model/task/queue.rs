//! What is stored of a room's merge queue, apart from the tasks in it.

use serde::{Deserialize, Serialize};

/// A room lands work once it has this fact. It is in the family of tasks, so reading the plan reads it at no cost.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Queue {
    /// Whether the team's branch is known to fail, and the job is to mend that.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_from_red: bool,
    /// Present while the team's branch fails its check alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub halt: Option<Hindrance>,
    /// Present while work waits because the team's branch must not be moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<Hindrance>,
}

/// Something that only a person can clear away.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Hindrance {
    /// The message that tells of it. Only that has the words, so they are erased like those of any other.
    pub seq: u64,
    /// A digest of its cause, by which a change is noticed.
    pub cause: String,
}

impl Queue {
    /// No task can have the id `*`.
    pub const KEY: &str = "task/*/queue";

    pub fn hindrances(&self) -> impl Iterator<Item = &Hindrance> {
        self.halt.iter().chain(&self.obstacle)
    }
}
