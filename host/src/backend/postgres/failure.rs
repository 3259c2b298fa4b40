//! The ways in which a statement can fail, which differ in whether it may have taken effect.

use tokio_postgres::error::{Severity, SqlState};

use super::verifier;

pub enum StatementError {
    /// The statement was never sent.
    Unreachable(String),
    /// The database answered that it did nothing.
    Refused(SqlState, String),
    /// The connection ended while the statement was under way.
    Disconnected(String),
    /// No answer came within this many seconds.
    TimedOut(u64),
}

impl From<tokio_postgres::Error> for StatementError {
    fn from(error: tokio_postgres::Error) -> Self {
        // Only the severity ERROR proves a rollback. FATAL ends the session, which may have committed first.
        match error.as_db_error().filter(|refusal| refusal.parsed_severity() == Some(Severity::Error)) {
            Some(refusal) => Self::Refused(refusal.code().clone(), refusal.message().into()),
            None => Self::Disconnected(cause(&error)),
        }
    }
}

impl StatementError {
    pub fn has_state(&self, states: &[SqlState]) -> bool {
        matches!(self, Self::Refused(state, _) if states.contains(state))
    }

    pub fn may_have_taken_effect(&self) -> bool {
        matches!(self, Self::Disconnected(_) | Self::TimedOut(_))
    }

    pub fn describe(&self, hosts: &str) -> String {
        match self {
            Self::Unreachable(cause) => format!("cannot connect to the database at {hosts}: {cause}"),
            Self::Refused(_, cause) => format!("the database at {hosts} refused: {cause}"),
            Self::Disconnected(cause) => format!("lost the connection to the database at {hosts}: {cause}"),
            Self::TimedOut(seconds) => format!("the database at {hosts} did not answer within {seconds} s"),
        }
    }
}

/// The most specific description of an error. The driver's own text gives only its kind, such as "db error".
pub fn cause(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), std::error::Error::source(error)) {
        (Some(refusal), _) => refusal.message().into(),
        (None, Some(source)) => match tls_advice(source) {
            Some(advice) => format!("{source}; {advice}"),
            None => source.to_string(),
        },
        (None, None) => error.to_string(),
    }
}

fn tls_advice(error: &(dyn std::error::Error + 'static)) -> Option<&'static str> {
    let inner = error.downcast_ref::<std::io::Error>()?.get_ref()?;
    verifier::advice(inner.downcast_ref()?)
}
