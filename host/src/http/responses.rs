//! The responses that several routes give.

use std::fmt::Display;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

/// The JSON that a call gave, or its error as plain text.
pub fn json_or_error(outcome: crate::Result<String>) -> Response {
    match outcome {
        Ok(json) => ([(header::CONTENT_TYPE, "application/json")], json).into_response(),
        Err(error) => (StatusCode::UNPROCESSABLE_ENTITY, error.to_string()).into_response(),
    }
}

/// Gives the reason to the client, and logs it.
pub fn refuse(status: StatusCode, reason: impl Display) -> Response {
    tracing::warn!(status = status.as_u16(), "refused: {reason}");
    (status, format!("{reason}\n")).into_response()
}

/// The cause goes only to the log, because the client may have no token.
pub fn store_unavailable(cause: &str) -> Response {
    tracing::error!("{cause}");
    let refusal = (StatusCode::SERVICE_UNAVAILABLE, "the store cannot be reached; this server's log says why\n");
    ([(header::RETRY_AFTER, "1")], refusal).into_response()
}
