//! What hooks remember about one session of a client.

use serde::{Deserialize, Serialize};

/// Cursor allows 5 and Claude Code 8, and a message handed over beyond that would go unseen.
const MAX_CONTINUATIONS: u32 = 5;
/// What may be spent on keeping an agent going between two prompts of its user.
const ALLOWANCE: u32 = 100;
const COST_AFTER_WORK: u32 = 1;
const COST_AFTER_ONLY_TALK: u32 = 10;

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Session {
    pub agent: Option<String>,
    /// The one watcher that may wake the session.
    pub watcher: Option<String>,
    /// How often this turn was kept from stopping.
    pub continuations: u32,
    pub spent: u32,
    /// Whether the agent has used any tool but ours since it was last kept going.
    pub has_worked: bool,
    /// The client dropped what it was told when it started.
    pub lacks_digest: bool,
    /// What it was last told about its name.
    pub told: Option<String>,
}

impl Session {
    /// Without this bound, two agents could keep answering each other for ever.
    pub fn may_keep_going(&self, at_stop: bool) -> bool {
        self.spent < ALLOWANCE && !(at_stop && self.continuations >= MAX_CONTINUATIONS)
    }

    pub fn kept_going(&mut self, at_stop: bool) {
        self.spent += if std::mem::take(&mut self.has_worked) { COST_AFTER_WORK } else { COST_AFTER_ONLY_TALK };
        self.continuations += u32::from(at_stop);
    }
}
