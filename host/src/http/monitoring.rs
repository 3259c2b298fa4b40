//! `/healthz` and `/metrics`.

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::app::App;
use super::auth::MaySeeMetrics;
use super::responses;
use crate::tools::metrics;

/// A load balancer should get a failure from us before its own check times out.
const HEALTH_TIMEOUT: Duration = Duration::from_secs(2);

/// This route needs no token.
pub async fn health(State(app): State<Arc<App>>) -> Response {
    let cause = match tokio::time::timeout(HEALTH_TIMEOUT, app.backend.check()).await {
        Ok(Ok(())) => return "ok\n".into_response(),
        Ok(Err(error)) => error.message,
        Err(_) => "the store does not answer".into(),
    };
    responses::store_unavailable(&cause)
}

pub async fn metrics(Extension(MaySeeMetrics(is_allowed)): Extension<MaySeeMetrics>) -> Response {
    if !is_allowed {
        return responses::refuse(StatusCode::FORBIDDEN, "/metrics needs a token made with --admin and without --room");
    }
    ([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], metrics::start().report()).into_response()
}
