//! The errors that rules and stores return.

use std::fmt::Display;
use std::io;

use crate::types;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Validation,
    RoomNotFound,
    Storage,
    /// A write reported a failure, but may have taken effect or may still do so.
    OutcomeUnknown,
    Busy,
    /// Any other failure, with the code that callers see.
    Other(&'static str),
    /// The room has changed since it was opened. The store runs the rule again.
    Overtaken,
    /// Something that the store derived from the log, such as an index, is wrong. The store rebuilds it and runs the
    /// rule once more.
    Stale,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub kind: Kind,
    pub message: String,
}

impl Error {
    fn new(kind: Kind, message: impl Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    pub fn validation(message: impl Display) -> Self {
        Self::new(Kind::Validation, message)
    }

    pub fn room_not_found(room: impl Display, in_other_case: Option<&str>) -> Self {
        let advice = match in_other_case {
            Some(similar) => format!("Did you mean '{similar}'?"),
            None => "Check the list of rooms, or create it.".into(),
        };
        Self::new(Kind::RoomNotFound, format!("Room '{room}' not found. {advice}"))
    }

    pub fn not_in_room(agent: impl Display, room: impl Display) -> Self {
        Self::other("AGENT_NOT_IN_ROOM", format!("Agent '{agent}' is not in room '{room}'. Enter it first."))
    }

    pub fn forbidden(message: impl Display) -> Self {
        Self::other("FORBIDDEN", message)
    }

    pub fn unconfirmed(doing: &str) -> Self {
        let message =
            format!("Confirmation required for {doing}: set confirm to true (--confirm). This cannot be undone.");
        Self::other("CONFIRMATION_REQUIRED", message)
    }

    pub fn storage(message: impl Display) -> Self {
        Self::new(Kind::Storage, message)
    }

    pub fn outcome_unknown(cause: impl Display) -> Self {
        let advice = "This write may still take effect, or have done so; check before repeating it.";
        Self::new(Kind::OutcomeUnknown, format!("{cause}. {advice}"))
    }

    pub fn busy(progress: impl Display) -> Self {
        Self::new(Kind::Busy, progress)
    }

    pub fn other(code: &'static str, message: impl Display) -> Self {
        Self::new(Kind::Other(code), message)
    }

    pub fn overtaken() -> Self {
        Self::new(Kind::Overtaken, "another writer came first")
    }

    pub fn stale() -> Self {
        Self::new(Kind::Stale, "the log changed while it was being read; try again")
    }

    /// Adapts the error for a call that has already written something, and so is not safe to simply repeat.
    pub fn after_a_commit(self) -> Self {
        if self.kind == Kind::Storage { Self::outcome_unknown(self.message) } else { self }
    }

    /// Whether the room could not be read or written, as opposed to the call being wrong.
    pub fn is_storage_failure(&self) -> bool {
        matches!(self.kind, Kind::Storage | Kind::OutcomeUnknown | Kind::Overtaken | Kind::Stale)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::storage(error)
    }
}

impl From<Error> for types::Error {
    fn from(Error { kind, message }: Error) -> Self {
        use types::ErrorKind as Class;
        let (kind, code) = match kind {
            Kind::Validation => (Class::Validation, "VALIDATION_ERROR"),
            Kind::RoomNotFound => (Class::RoomNotFound, "ROOM_NOT_FOUND"),
            Kind::Storage | Kind::OutcomeUnknown | Kind::Overtaken | Kind::Stale => (Class::Storage, "STORAGE_ERROR"),
            Kind::Busy => (Class::Busy, "BUSY"),
            Kind::Other(code) => (Class::Other, code),
        };
        Self { kind, code: code.into(), message }
    }
}
