//! What a runner reports while it works, and how it ends.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use crate::clients::headless::Tokens;

/// Receives a runner's events as they happen.
pub type EventSink = Box<dyn Fn(Event) + Send + Sync>;

pub enum Event {
    Started {
        working_dir: PathBuf,
        log: PathBuf,
    },
    /// The room gave this warning when the agent entered it.
    Warning(String),
    /// Something keeps the agent from getting a turn. The same reason is not reported twice in a row.
    Idle(IdleReason),
    /// The client no longer has the agent's conversation, so the turn is tried again in a new one.
    ConversationLost,
    TurnDone {
        turn: TurnSummary,
        /// What this turn used, if the client has said.
        tokens: Option<Tokens>,
    },
    TurnFailed {
        turn: TurnSummary,
        reason: String,
    },
}

#[derive(Clone, PartialEq)]
pub enum IdleReason {
    /// It holds the store's error.
    StoreUnavailable(String),
    /// The rule for turns gives it none, as during a pause. It holds the rule's own words, which follow the agent's name.
    NoTurn(String),
}

pub struct TurnSummary {
    /// The first turn is 1. Another attempt at a turn keeps its number.
    pub number: u32,
    pub topics: Vec<Topic>,
    pub duration: Duration,
}

/// Something that a turn's prompt holds. A task is given by its id.
#[derive(Clone)]
pub enum Topic {
    UserPrompt,
    Task(String),
    Review(String),
    Reminder(String),
    Mail,
}

impl Topic {
    pub fn list(topics: &[Self]) -> String {
        Vec::from_iter(topics.iter().map(Self::to_string)).join(", ")
    }
}

impl fmt::Display for Topic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UserPrompt => write!(out, "your prompt"),
            Self::Task(id) => write!(out, "task {id}"),
            Self::Review(id) => write!(out, "review of {id}"),
            Self::Reminder(id) => write!(out, "reminder of {id}"),
            Self::Mail => write!(out, "mail"),
        }
    }
}

/// Why a runner has ended without an error.
pub enum Ending {
    AllTasksEnded,
    TurnLimitReached,
    /// Its cancellation token was cancelled.
    Stopped,
}
