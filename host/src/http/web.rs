//! The routes through which the page learns who its user is, and calls tools.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde_json::json;

use super::app::App;
use super::scopes::TokenScope;
use super::{limits, responses};
use crate::runner::RunFiles;
use crate::tools::{self, Caller, Reply, Tools};

pub async fn me(
    State(app): State<Arc<App>>,
    Extension(caller): Extension<Caller>,
    Extension(scope): Extension<Arc<TokenScope>>,
) -> impl IntoResponse {
    Json(json!({
        "name": app.name_of(&caller),
        "admin": caller.may_delete,
        "person": caller.is_person,
        "maxMessageChars": scope.rooms.options().max_message_chars,
    }))
}

/// Calls a tool with the body as its arguments. A wait that is made here leaves the messages unread.
pub async fn tool(
    State(app): State<Arc<App>>,
    Extension(caller): Extension<Caller>,
    Extension(scope): Extension<Arc<TokenScope>>,
    Path(name): Path<String>,
    body: Body,
) -> Result<Response, Response> {
    let tool = tools::find(&name).ok_or_else(|| StatusCode::NOT_FOUND.into_response())?;
    let _permit = if tools::is_wait(&name) { Some(app.limits.begin_long_request()?) } else { None };
    let body = limits::read_body(body).await?;
    let arguments = String::from_utf8_lossy(&body);
    let tools = Tools::new(scope.rooms.clone(), None, RunFiles::eraser(app.config.data_dir.clone()));
    let outcome = tools.run(tool, &arguments, caller, None, Reply::on(&app.stopping)).await;
    Ok(responses::json_or_error(outcome))
}
