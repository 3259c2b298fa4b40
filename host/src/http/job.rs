//! The routes that show a room's job and its agents, and the agents' journals.

use std::path::Path as FilePath;
use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::response::Response;
use axum::routing::get;
use axum::{Extension, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::app::App;
use super::oversight::{Scope, answer};
use super::scopes::TokenScope;
use crate::git::names::team_branch;
use crate::runner::journal::{self, Position, Reader, Span};
use crate::tools::{Caller, wire};
use crate::{Error, Result};

pub fn routes() -> Router<Arc<App>> {
    Router::new().route("/api/overview/{room}", get(overview)).route("/api/journal", get(journal_page))
}

/// Gives the data directory whose journals the caller may read, if this server has one.
///
/// A journal cannot be divided by room. A prompt holds the mail of all the agent's rooms, its tools read any room, and
/// its conversation repeats in a later turn what it has read in an earlier one.
fn journals_for<'a>(app: &'a App, scope: &TokenScope, caller: &Caller) -> Result<Option<&'a FilePath>> {
    if !caller.is_person {
        return Err(Error::forbidden("an agent's turns are shown only to a token made with --person"));
    }
    if scope.is_limited {
        return Err(Error::forbidden(
            "an agent's turns can repeat what it has read in any room, so a token that is limited to some rooms is not \
             shown them",
        ));
    }
    Ok(app.config.data_dir.as_deref())
}

async fn overview(app: State<Arc<App>>, scope: Scope, caller: Extension<Caller>, room: Path<String>) -> Response {
    answer(scope.rooms.get_overview(&room).await.map(|mut overview| {
        if let Ok(Some(data_dir)) = journals_for(&app, &scope, &caller) {
            journal::add_last_actions(data_dir, &mut overview.agents);
        }
        let mut value = wire::to_value(overview);
        value["branch"] = team_branch(&room).into();
        value
    }))
}

/// The name is in the query, because a browser would remove one such as `..` from a path.
#[derive(Deserialize)]
struct JournalQuery {
    agent: String,
    #[serde(default)]
    file: u32,
    #[serde(default)]
    offset: u64,
    /// Asks for the lines before that position, and not for those after it.
    #[serde(default)]
    earlier: bool,
}

async fn journal_page(
    app: State<Arc<App>>,
    scope: Scope,
    caller: Extension<Caller>,
    query: Query<JournalQuery>,
) -> Response {
    answer(journals_for(&app, &scope, &caller).and_then(|data_dir| read_page(data_dir, &query)))
}

/// The answer has no `page` if the agent has never run on this machine.
fn read_page(data_dir: Option<&FilePath>, query: &JournalQuery) -> Result<Value> {
    let Some(reader) = data_dir.and_then(|dir| Reader::open(dir, &query.agent).ok()) else { return Ok(json!({})) };
    let position = Position { file: query.file, offset: query.offset };
    let page = reader.page(if query.earlier { Span::Before(position) } else { Span::After(position) });
    let page = page.map_err(|error| Error::storage(format!("cannot read the agent's journal: {error}")))?;
    Ok(json!({ "page": page }))
}
