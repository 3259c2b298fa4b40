//! What one look at a job leaves for the next, so that nothing is told twice.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::model::error::{Error, Result};
use crate::model::task::{Plan, State};

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Memory {
    /// The last line that has been looked at.
    pub seq: u64,
    /// The stored state of each task at that line, unless it was `Ready`.
    pub states: BTreeMap<String, State>,
    /// Hashes of what a person has been called for, and is still needed for.
    pub calls: BTreeSet<u64>,
}

impl Memory {
    pub fn at_start(seq: u64, plan: &Plan) -> Self {
        let moved = plan.all().into_iter().filter(|task| task.status.state != State::Ready);
        Self { seq, states: moved.map(|task| (task.id.clone(), task.status.state)).collect(), calls: BTreeSet::new() }
    }

    pub fn read(text: &str) -> Result<Self> {
        serde_json::from_str(text).map_err(|_| Error::validation("memory is not one that was given for this job"))
    }

    pub fn write(&self) -> String {
        serde_json::to_string(self).expect("stored types have string keys")
    }
}
