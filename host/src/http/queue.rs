//! The routes that show the merge queue, its check's output, and a job's timeline.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Extension, Path, Query, State};
use axum::response::Response;
use axum::routing::get;
use serde::Deserialize;
use serde_json::{Value, json};

use super::app::App;
use super::oversight::{Scope, answer};
use crate::checks::CheckFiles;
use crate::tools::Caller;
use crate::{Error, Result};

pub fn routes() -> Router<Arc<App>> {
    let timeline = async |scope: Scope, room: Path<String>| answer(scope.rooms.get_timeline(&room).await);
    let queue = async |app: State<Arc<App>>, scope: Scope, room: Path<String>| answer(queue(&app, &scope, &room).await);
    Router::new()
        .route("/api/timeline/{room}", get(timeline))
        .route("/api/queue/{room}", get(queue))
        .route("/api/check/{room}", get(check))
}

/// The files of a room that the caller has been found to reach, if its queue has run on this machine.
fn files_of(app: &App, room: &str) -> Option<CheckFiles> {
    Some(CheckFiles::of(app.config.data_dir.as_deref()?, room)).filter(CheckFiles::exist)
}

async fn queue(app: &App, scope: &Scope, room: &str) -> Result<Value> {
    let Some(queue) = scope.rooms.get_queue(room).await? else { return Ok(json!({})) };
    let files = files_of(app, room);
    let check = files.as_ref().and_then(CheckFiles::last_check);
    Ok(
        json!({ "queue": queue, "isHere": files.is_some(), "check": check, "nowMs": jiff::Timestamp::now().as_millisecond() }),
    )
}

/// How much of which check the page has already.
#[derive(Deserialize)]
struct Cursor {
    began: Option<i64>,
    offset: Option<u64>,
}

async fn check(
    app: State<Arc<App>>,
    scope: Scope,
    caller: Extension<Caller>,
    room: Path<String>,
    cursor: Query<Cursor>,
) -> Response {
    answer(output(&app, &scope, &caller, &room, &cursor).await)
}

async fn output(app: &App, scope: &Scope, caller: &Caller, room: &str, cursor: &Cursor) -> Result<Value> {
    if !caller.is_person {
        return Err(Error::forbidden("a check's output is shown only to a token made with --person"));
    }
    let edition = scope.rooms.get_room_state(room).await?.edition;
    let Some((check, files)) = files_of(app, room).and_then(|files| Some((files.last_check()?, files))) else {
        return Ok(json!({}));
    };
    let offset = cursor.offset.filter(|_| cursor.began == Some(check.began_ms)).unwrap_or(0);
    let output =
        files.output(&check, offset).map_err(|error| Error::storage(format!("cannot read the output: {error}")))?;
    let output = output.filter(|_| check.subject.edition == edition);
    Ok(json!({ "beganMs": check.began_ms, "output": output }))
}
