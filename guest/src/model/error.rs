//! The errors that rules return.

use std::fmt::Display;
use std::io;

pub use crate::types::{Error, ErrorKind};

pub type Result<T> = std::result::Result<T, Error>;

const STALE_INDEX: &str = "the log changed while it was being read; try again";

impl Error {
    fn new(kind: ErrorKind, code: &str, message: impl Display) -> Self {
        Self { kind, code: code.into(), message: message.to_string() }
    }

    pub(crate) fn validation(message: impl Display) -> Self {
        Self::new(ErrorKind::Validation, "VALIDATION_ERROR", message)
    }

    pub(crate) fn room_not_found(room: impl Display, in_other_case: Option<String>) -> Self {
        let advice = in_other_case
            .map_or("Check the list of rooms, or create it.".into(), |twin| format!("Did you mean '{twin}'?"));
        let message = format!("Room '{room}' not found. {advice}");
        Self::new(ErrorKind::RoomNotFound, "ROOM_NOT_FOUND", message)
    }

    pub(crate) fn not_in_room(agent: impl Display, room: impl Display) -> Self {
        Self::other("AGENT_NOT_IN_ROOM", format!("Agent '{agent}' is not in room '{room}'. Enter it first."))
    }

    pub(crate) fn storage(message: impl Display) -> Self {
        Self::new(ErrorKind::Storage, "STORAGE_ERROR", message)
    }

    pub(crate) fn busy(progress: impl Display) -> Self {
        Self::new(ErrorKind::Busy, "BUSY", progress)
    }

    pub(crate) fn other(code: &str, message: impl Display) -> Self {
        Self::new(ErrorKind::Other, code, message)
    }

    /// The index and the log disagree. [`crate::Context::in_room`] drops the index and starts over.
    pub(crate) fn stale_index() -> Self {
        Self::storage(STALE_INDEX)
    }

    pub(crate) fn is_stale_index(&self) -> bool {
        self.message == STALE_INDEX
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::storage(error)
    }
}
