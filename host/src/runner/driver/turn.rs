//! What every driver is given, what it reports, and how its turn can end.

use std::ffi::OsString;
use std::fs::File;
use std::path::Path;

use anyhow::Result;
use futures::future::BoxFuture;
use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::CancellationToken;

use crate::clients::headless::Tokens;

pub trait Driver: Sync {
    /// Returns once the client, and everything that it started, has ended. By then it has dropped every clone of
    /// [`TurnRequest::events`]. An error is a failure of our own, such as a file that we could not write for the client.
    fn run_turn<'a>(&'a self, turn: TurnRequest<'a>) -> BoxFuture<'a, Result<Outcome>>;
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
    /// Everything that the client prints is appended to this.
    pub log: File,
    pub stop: &'a CancellationToken,
    pub events: UnboundedSender<TurnEvent>,
}

pub enum TurnEvent {
    /// The id under which a later turn can continue this conversation.
    Session(String),
    Usage(Usage),
}

#[derive(Clone, Copy)]
pub enum Usage {
    Turn(Tokens),
    /// The total of all the conversation's turns, this one included.
    WholeSession(Tokens),
}

pub enum Outcome {
    Done,
    /// The turn was ended early through [`TurnRequest::stop`].
    Stopped,
    /// The client will not run until its user has trusted the working directory.
    TrustNeeded {
        remedy: &'static str,
    },
    /// The client cannot continue [`TurnRequest::session`], though a new conversation may work.
    ConversationUnusable,
    /// The client's program could not be started, so trying again is of no use.
    CannotStart {
        reason: String,
    },
    /// Any other failure, which may pass.
    Failed {
        reason: String,
    },
}
