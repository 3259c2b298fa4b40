//! The routes behind a task's panel: its past, and the moves that it offers.

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::response::Response;
use axum::routing::get;
use axum::{Extension, Json, Router};
use serde::Deserialize;

use super::app::App;
use super::oversight::{Scope, answer};
use crate::tools::Caller;
use crate::types::{ChosenMove, HistoryQuery, TaskMove};

pub fn routes() -> Router<Arc<App>> {
    Router::new().route("/api/task/{room}", get(record).post(make_move))
}

/// The id is in the query, because a browser would remove one such as `..` from a path.
#[derive(Deserialize)]
struct Which {
    id: Option<String>,
    attachment: Option<u64>,
}

async fn record(
    app: State<Arc<App>>,
    scope: Scope,
    caller: Extension<Caller>,
    Path(room_name): Path<String>,
    Query(Which { id, attachment }): Query<Which>,
) -> Response {
    let agent_name = app.name_of(&caller).into();
    let query = HistoryQuery { room_name, agent_name, person: caller.is_person, id, attachment_seq: attachment };
    answer(scope.rooms.get_task_record(&query).await)
}

#[derive(Deserialize)]
#[serde(remote = "TaskMove", rename_all = "lowercase")]
enum MoveName {
    Approve,
    Reject,
    Overrule,
    Finish,
    Reopen,
    Cancel,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Choice {
    id: String,
    #[serde(rename = "move", with = "MoveName")]
    task_move: TaskMove,
    version_seq: Option<u64>,
    note: Option<String>,
    attachment: Option<String>,
}

async fn make_move(
    app: State<Arc<App>>,
    scope: Scope,
    caller: Extension<Caller>,
    Path(room_name): Path<String>,
    Json(Choice { id, task_move, version_seq, note, attachment }): Json<Choice>,
) -> Response {
    let (agent_name, person) = (app.name_of(&caller).into(), caller.is_person);
    let chosen = ChosenMove { room_name, agent_name, person, id, task_move, version_seq, note, attachment };
    answer(scope.rooms.move_task(&chosen).await)
}
