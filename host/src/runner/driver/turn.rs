//! What every driver is given, what it reports, and how its turn can end.

use std::ffi::OsString;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use futures::future::BoxFuture;
use jiff::Timestamp;
use tokio::sync::mpsc::Sender;
use tokio_util::sync::CancellationToken;

use crate::clients::Launch;
use crate::clients::headless::{ClientOptions, TurnSetup};
use crate::clients::output::usage::ClientUsage;
use crate::runner::job::Check;
use crate::types::RefusedTool;

pub trait Driver: Send + Sync {
    /// Returns once the client, and everything that it started, has ended. By then it has dropped every clone of
    /// [`TurnRequest::events`]. An error is a failure of our own, such as a file that we could not write for the client.
    fn run_turn<'a>(&'a self, turn: TurnRequest<'a>) -> BoxFuture<'a, Result<Outcome>>;

    /// Whether it gives the client our hooks.
    fn has_hooks(&self) -> bool;

    /// Whether a pause can hold only by ending the turn.
    fn must_stop_for_pause(&self) -> bool {
        false
    }
}

pub struct TurnRequest<'a> {
    pub prompt: &'a str,
    /// The id of the conversation to continue. Without one, the client starts a new conversation.
    pub session: Option<&'a str>,
    pub working_dir: &'a Path,
    /// A private directory for the driver's files, which lasts from turn to turn.
    pub scratch_dir: &'a Path,
    /// These are added to the environment of the client and of our server.
    pub variables: &'a [(&'static str, OsString)],
    /// Further changes to the client's environment. A variable without a value is removed.
    pub environment: &'a [(OsString, Option<OsString>)],
    /// The agent may run commands that begin with the words of one of these.
    pub allowed: Vec<String>,
    /// A tool that runs this may be silent for as long as the check may take.
    pub check: Option<Check>,
    /// What the client prints is appended to this.
    pub log: File,
    pub stop: &'a CancellationToken,
    /// The client is held up while this is full.
    pub events: Sender<TurnEvent>,
    /// This is kept up to date only for a driver that must stop for a pause. A person can start a turn during one.
    pub is_paused: Arc<AtomicBool>,
}

impl<'a> TurnRequest<'a> {
    pub(super) fn setup(&self, launch: &'a Launch, options: &'a ClientOptions) -> TurnSetup<'a> {
        let Self { variables, scratch_dir, working_dir, session, .. } = *self;
        TurnSetup { launch, variables, scratch_dir, working_dir, session, options }
    }
}

pub enum TurnEvent {
    /// The id under which a later turn can continue this conversation.
    Session(String),
    /// It replaces what was reported earlier in the same turn.
    Usage(ReportedUsage),
    /// The model has called a tool. This is one short line, such as `Bash: pytest -q`.
    Action(String),
    /// The model has written this, outside any tool.
    Said(String),
    Refusal(RefusedTool),
    /// The client has met a limit or an outage, and is trying again by itself.
    Retrying(String),
}

#[derive(Clone, Copy)]
pub enum ReportedUsage {
    Turn(ClientUsage),
    /// The total of all the conversation's turns, this one included.
    WholeSession(ClientUsage),
    /// The tokens of this turn, with the dollars of all the conversation's turns.
    TurnWithTotalPrice(ClientUsage),
}

pub enum Outcome {
    /// The model has seen the prompt, and has finished its turn.
    Done,
    /// The turn was ended early through [`TurnRequest::stop`].
    Stopped,
    /// Something that passes is in the way.
    Limited {
        /// Words that follow "waits for", such as "its usage limit".
        what: &'static str,
        /// When it passes, if the client has said.
        until: Option<Timestamp>,
    },
    /// The client will not work until its user has logged in, or has trusted the working directory.
    PersonNeeded {
        /// Whole sentences that say what is wrong, and what the user must do.
        advice: String,
    },
    /// The conversation is lost or too long, though a new one may work.
    ConversationUnusable { reason: String },
    /// The client's program could not be started, as happens for a moment during an update.
    CannotStart { reason: String },
    /// Any other failure, including a turn that was ended for its silence.
    Failed { reason: String },
}
