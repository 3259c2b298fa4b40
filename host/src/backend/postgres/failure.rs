//! What became of a statement that failed.

use tokio_postgres::error::{Severity, SqlState};

pub enum Trouble {
    /// It was never sent.
    Unreachable(String),
    /// The database answered that it did nothing.
    Refused(SqlState, String),
    /// The connection ended while it was under way.
    Cut(String),
    /// No answer came in time.
    Silent(u64),
}

impl From<tokio_postgres::Error> for Trouble {
    fn from(error: tokio_postgres::Error) -> Self {
        // A session that is ended may have committed first.
        match error.as_db_error().filter(|refusal| refusal.parsed_severity() == Some(Severity::Error)) {
            Some(refusal) => Self::Refused(refusal.code().clone(), refusal.message().into()),
            None => Self::Cut(cause(&error)),
        }
    }
}

impl Trouble {
    pub fn is(&self, states: &[SqlState]) -> bool {
        matches!(self, Self::Refused(state, _) if states.contains(state))
    }

    pub fn may_have_taken_effect(&self) -> bool {
        matches!(self, Self::Cut(_) | Self::Silent(_))
    }

    pub fn describe(&self, hosts: &str) -> String {
        match self {
            Self::Unreachable(cause) => format!("cannot connect to the database at {hosts}: {cause}"),
            Self::Refused(_, cause) => format!("the database at {hosts} refused: {cause}"),
            Self::Cut(cause) => format!("lost the connection to the database at {hosts}: {cause}"),
            Self::Silent(seconds) => format!("the database at {hosts} did not answer within {seconds} s"),
        }
    }
}

/// The driver's own words are only the kind of error.
pub fn cause(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), std::error::Error::source(error)) {
        (Some(refusal), _) => refusal.message().into(),
        (None, Some(source)) => source.to_string(),
        (None, None) => error.to_string(),
    }
}
