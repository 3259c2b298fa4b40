//! The error that every operation of the library can fail with.

use std::fmt;

use crate::bindings::exports::agent_rooms::messaging::types;
pub use types::ErrorKind;

/// What every operation returns.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed. It displays as `CODE: message`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Error {
    /// The broad class of the failure, for callers that do not need the exact code.
    pub kind: ErrorKind,
    /// A name for programs to match on, such as `ROOM_NOT_FOUND`, which stays the same between releases. It is one of
    /// the codes that the WIT lists, or `FORBIDDEN` or `INTERNAL_ERROR`.
    pub code: String,
    /// What went wrong and what to do about it, for a person or an agent to read.
    pub message: String,
}

impl Error {
    fn new(kind: ErrorKind, code: &str, message: impl fmt::Display) -> Self {
        Self { kind, code: code.into(), message: message.to_string() }
    }

    pub(crate) fn validation(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Validation, "VALIDATION_ERROR", message)
    }

    pub(crate) fn storage(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Storage, "STORAGE_ERROR", message)
    }

    pub(crate) fn forbidden(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Other, "FORBIDDEN", message)
    }

    pub(crate) fn internal(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Other, "INTERNAL_ERROR", message)
    }
}

impl From<types::Error> for Error {
    fn from(types::Error { kind, code, message }: types::Error) -> Self {
        Self { kind, code, message }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code, self.message)
    }
}

impl std::error::Error for Error {}
