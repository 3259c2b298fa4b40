//! What a runner reports while it works, and how it ends.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use crate::types::{RefusedTool, TaskState, Usage};

/// Receives a runner's events as they happen.
pub type EventSink = Box<dyn Fn(Event) + Send + Sync>;

pub enum Event {
    Started {
        working_dir: PathBuf,
        log: PathBuf,
    },
    /// Something that the user should know, in words that follow the agent's name.
    Notice(String),
    /// Something that the user should mend, in whole sentences.
    Warning(String),
    TurnStarted(TurnSummary),
    Refusal(RefusedTool),
    TurnEnded {
        turn: TurnSummary,
        duration: Duration,
        /// What this attempt used, if the client has said.
        usage: Option<Usage>,
        result: TurnResult,
    },
    /// The agent's work has been committed, and its task is now in this state.
    HandedIn {
        id: String,
        commit: String,
        state: TaskState,
    },
}

#[derive(Clone)]
pub struct TurnSummary {
    /// The first turn is 1. Another attempt at a turn keeps its number.
    pub number: u32,
    /// The task that the agent works on or reviews meanwhile.
    pub task: Option<String>,
    pub topics: Vec<Topic>,
}

pub enum TurnResult {
    Done,
    /// It was cut short, through no fault of the agent or its client.
    Interrupted(String),
    Failed(String),
}

/// Something that a turn's prompt holds. A task is given by its id.
#[derive(Clone)]
pub enum Topic {
    UserPrompt,
    Planning,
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
            Self::Planning => write!(out, "planning"),
            Self::Task(id) => write!(out, "task {id}"),
            Self::Review(id) => write!(out, "review of {id}"),
            Self::Reminder(id) => write!(out, "reminder of {id}"),
            Self::Mail => write!(out, "mail"),
        }
    }
}

impl fmt::Display for TurnResult {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Done => write!(out, "ended"),
            Self::Interrupted(reason) => write!(out, "interrupted: {reason}"),
            Self::Failed(reason) => write!(out, "failed: {reason}"),
        }
    }
}

/// Why a runner has ended without an error.
pub enum Ending {
    /// The rules have ended the run. The reason follows the agent's name.
    Over {
        reason: String,
        is_success: bool,
    },
    TurnLimitReached,
    /// Its cancellation token was cancelled.
    Stopped,
}

impl Ending {
    pub(super) fn cut_short(reason: &str) -> Self {
        Self::Over { reason: format!("has stopped: {reason}"), is_success: false }
    }
}
