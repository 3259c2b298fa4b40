//! A readable record of an agent's turns.

use std::path::Path;
use std::time::Duration;

use crate::types::Usage;

pub enum Entry<'a> {
    TurnStarted {
        number: u32,
        topics: &'a str,
        task: Option<&'a str>,
        prompt: &'a str,
    },
    Said(&'a str),
    Action(&'a str),
    Refusal(&'a str),
    /// Words that follow the agent's name.
    Notice(&'a str),
    TurnEnded {
        result: &'a str,
        duration: Duration,
        usage: Option<Usage>,
    },
}

pub struct Journal;

impl Journal {
    pub fn in_dir(_agent_dir: &Path) -> Self {
        Self
    }

    /// A failure is only logged, because a full disk must not end a turn.
    pub fn append(&self, _entry: Entry<'_>) {}
}
