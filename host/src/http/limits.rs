//! Limits on the size of a request, and on how many are open at once.

use std::sync::Arc;

use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::responses::refuse;

/// An attachment of 1 MiB fits, even if each of its bytes is escaped.
pub const MAX_BODY_BYTES: usize = 8 << 20;
/// Waits and streams stay open for long. Their limit is below that of all requests, so that short ones still get in.
const MAX_LONG_REQUESTS: usize = 4096;
pub const MAX_REQUESTS: usize = MAX_LONG_REQUESTS + 1024;

pub struct Limits {
    requests: Arc<Semaphore>,
    long_requests: Arc<Semaphore>,
}

/// The server has as many requests open as it accepts.
pub struct Overloaded {
    limit: usize,
    what: &'static str,
}

impl Limits {
    pub fn new() -> Self {
        Self { requests: Semaphore::new(MAX_REQUESTS).into(), long_requests: Semaphore::new(MAX_LONG_REQUESTS).into() }
    }

    pub fn has_long_requests(&self) -> bool {
        self.long_requests.available_permits() < MAX_LONG_REQUESTS
    }

    /// Counts a request as open until the permit is dropped.
    pub fn begin_request(&self) -> Result<OwnedSemaphorePermit, Overloaded> {
        self.requests.clone().try_acquire_owned().map_err(|_| Overloaded { limit: MAX_REQUESTS, what: "requests" })
    }

    /// Counts an open request as a wait or a stream too, until the permit is dropped.
    pub fn begin_long_request(&self) -> Result<OwnedSemaphorePermit, Overloaded> {
        let permit = self.long_requests.clone().try_acquire_owned();
        permit.map_err(|_| Overloaded { limit: MAX_LONG_REQUESTS, what: "waits and streams" })
    }
}

impl From<Overloaded> for Response {
    fn from(Overloaded { limit, what }: Overloaded) -> Self {
        let refusal = refuse(StatusCode::SERVICE_UNAVAILABLE, format!("the limit is {limit} open {what}"));
        ([(header::RETRY_AFTER, "1")], refusal).into_response()
    }
}

/// Reads the whole body of a request, or refuses one that is too large.
pub async fn read_body(body: Body) -> Result<Vec<u8>, Response> {
    match axum::body::to_bytes(body, MAX_BODY_BYTES).await {
        Ok(bytes) => Ok(bytes.into()),
        Err(_) => {
            let reason = format!("the limit of a request is {} MiB", MAX_BODY_BYTES >> 20);
            Err(refuse(StatusCode::PAYLOAD_TOO_LARGE, reason))
        }
    }
}
