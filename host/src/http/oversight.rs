//! The routes through which a person oversees agents from the page. They offer what no MCP tool does.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::app::App;
use super::responses;
use super::scopes::TokenScope;
use crate::runner::RunFiles;
use crate::tools::{Caller, wire};
use crate::{Error, Result, Rooms};

pub type Scope = Extension<Arc<TokenScope>>;
type RoomAndSeq = Path<(String, String)>;

pub fn routes() -> Router<Arc<App>> {
    let requests = async |scope: Scope, room: Path<String>| answer(scope.rooms.list_requests(&room).await);
    let state = async |scope: Scope, room: Path<String>| answer(scope.rooms.get_room_state(&room).await);
    let plan = async |scope: Scope, room: Path<String>| answer(scope.rooms.get_plan(&room).await);
    let judged = async |scope: Scope, Path((room, seq)): RoomAndSeq| answer(scope.rooms.get_judged(&room, &seq).await);
    let attached =
        async |scope: Scope, Path((room, seq)): RoomAndSeq| answer(attachment(&scope.rooms, &room, &seq).await);
    Router::new()
        .route("/api/requests/{room}", get(requests))
        .route("/api/state/{room}", get(state))
        .route("/api/plan/{room}", get(plan))
        .route("/api/judged/{room}/{seq}", get(judged))
        .route("/api/attachments/{room}/{seq}", get(attached))
        .route("/api/actions/{room}", post(act))
}

pub fn answer(outcome: Result<impl Serialize>) -> Response {
    responses::json_or_error(outcome.map(|record| wire::to_json(&wire::to_value(record))))
}

/// The whole text of an attachment, with the verdicts that currently apply to exactly that text.
async fn attachment(rooms: &Rooms, room: &str, seq: &str) -> Result<Value> {
    let mut page = rooms.read_attachment(room, seq, None, None).await?;
    let mut text = page.text;
    while page.next_offset.is_some() {
        page = rooms.read_attachment(room, seq, page.next_offset, None).await?;
        text.push_str(&page.text);
    }
    let standing = rooms.approved(room, text.as_bytes(), None).await?;
    let sha256 = Sha256::digest(&text);
    Ok(json!({ "name": page.name, "text": text, "sha256": format!("{sha256:x}"), "standing": standing }))
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
enum Action {
    Pause { note: Option<String> },
    Resume,
    Pin { seq: u64 },
    Unpin { seq: u64 },
    Kick { name: String },
    Stop { name: String },
    Redact { seq: u64 },
    Delete,
}

async fn act(
    app: State<Arc<App>>,
    scope: Scope,
    caller: Extension<Caller>,
    room: Path<String>,
    Json(action): Json<Action>,
) -> Response {
    let rooms = &scope.rooms;
    let by = app.name_of(&caller);
    answer(match action {
        Action::Kick { .. } | Action::Redact { .. } | Action::Delete if !caller.may_delete => {
            Err(Error::forbidden("this needs a token made with --admin"))
        }
        _ if !caller.is_person && !caller.may_delete => Err(Error::forbidden("this needs a token made with --person")),
        Action::Pause { note } => rooms.pause_room(&room, by, note.as_deref(), None).await,
        Action::Resume => rooms.resume_room(&room, by).await,
        Action::Pin { seq } => rooms.pin_message(&room, by, &seq.to_string()).await,
        Action::Unpin { seq } => rooms.unpin_message(&room, by, &seq.to_string()).await,
        Action::Kick { name } => rooms.kick_member(&room, by, &name).await,
        Action::Stop { name } => rooms.stop_run(&room, by, &name).await,
        Action::Redact { seq } => redact(&app, rooms, &room, seq).await,
        Action::Delete => delete(&app, rooms, &room).await,
    })
}

async fn redact(app: &App, rooms: &Rooms, room: &str, seq: u64) -> Result<()> {
    rooms.redact_message(room, &seq.to_string()).await?;
    RunFiles::erase_afterwards(app.config.data_dir.as_deref(), rooms, room).await
}

async fn delete(app: &App, rooms: &Rooms, room: &str) -> Result<()> {
    if let Some(data_dir) = &app.config.data_dir {
        let erased = RunFiles::erase_before_deleting(data_dir, rooms, room).await;
        erased.map_err(|error| Error::storage(format!("{error:#}")))?;
    }
    rooms.delete_room(room, true).await
}
