//! `/healthz` and `/metrics`.

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::{App, gate};
use crate::tools::metrics;

/// Within the patience of a load balancer's check.
const ANSWER_WITHIN: Duration = Duration::from_secs(2);

/// Whether a token may see figures about all rooms.
#[derive(Clone, Copy)]
pub struct Oversees(pub bool);

/// Anyone may ask, so the cause goes to the log alone.
pub async fn health(State(app): State<Arc<App>>) -> Response {
    let cause = match tokio::time::timeout(ANSWER_WITHIN, app.store.check()).await {
        Ok(Ok(())) => return "ok\n".into_response(),
        Ok(Err(error)) => error.message,
        Err(_) => "the store does not answer".into(),
    };
    gate::without_store(&cause)
}

pub async fn metrics(Extension(Oversees(oversees)): Extension<Oversees>) -> Response {
    match oversees {
        true => ([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], metrics::start().report()).into_response(),
        false => gate::refuse(StatusCode::FORBIDDEN, "/metrics needs a token made with --admin and without --room"),
    }
}
