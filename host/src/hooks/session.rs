//! What hooks remember about one session of a client.

use serde::{Deserialize, Serialize};

/// How often a hook may keep one turn from stopping. Cursor allows 5 times and Claude Code 8, and a message that
/// was handed over after that would go unseen.
const MAX_CONTINUATIONS: u32 = 5;

/// Each time that mail keeps an agent going has a cost, and this much may be spent between two prompts of its user.
/// Without this bound, two agents could keep answering each other for ever.
const ALLOWANCE: u32 = 100;
const COST_AFTER_WORK: u32 = 1;
const COST_AFTER_ONLY_MESSAGES: u32 = 10;

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Session {
    /// The name that the session has used in its calls.
    pub agent: Option<String>,
    /// The id of the one watcher that may wake the session.
    pub watcher: Option<String>,
    /// How often this turn was kept from stopping.
    pub continuations: u32,
    /// How much of [`ALLOWANCE`] is used up.
    pub spent: u32,
    /// Whether the agent has used any tool but ours since it was last kept going.
    pub has_worked: bool,
    /// Whether the client threw away the digest that was printed when the session started.
    pub lacks_digest: bool,
    /// The last notice about its name that the session was shown.
    #[serde(rename = "told")]
    pub last_notice: Option<String>,
}

impl Session {
    pub fn may_keep_going(&self, at_stop: bool) -> bool {
        self.spent < ALLOWANCE && !(at_stop && self.continuations >= MAX_CONTINUATIONS)
    }

    /// Counts that mail has prolonged a turn, or started one.
    pub fn kept_going(&mut self, at_stop: bool) {
        self.spent += if self.has_worked { COST_AFTER_WORK } else { COST_AFTER_ONLY_MESSAGES };
        self.has_worked = false;
        if at_stop {
            self.continuations += 1;
        }
    }
}
