//! The page's files, and its ways to call tools and to follow the rooms.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use futures::future::OptionFuture;
use serde_json::json;

use super::realms::Realm;
use super::{App, gate};
use crate::tools::wire;
use crate::tools::{self, Caller, Reply, Tools};

/// A burst of messages makes one update.
const UPDATE_AT_MOST_EVERY: Duration = Duration::from_millis(50);

pub async fn file(uri: Uri) -> Response {
    let script = "text/javascript; charset=utf-8";
    let (kind, content) = match uri.path() {
        "/" => ("text/html; charset=utf-8", include_str!("page/index.html")),
        "/style.css" => ("text/css; charset=utf-8", include_str!("page/style.css")),
        "/icon.svg" => ("image/svg+xml", include_str!("page/icon.svg")),
        "/app.js" => (script, include_str!("page/app.js")),
        "/highlight.js" => (script, include_str!("page/highlight.js")),
        "/licenses.txt" => ("text/plain; charset=utf-8", include_str!("page/licenses.txt")),
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    ([(header::CONTENT_TYPE, kind)], content).into_response()
}

pub async fn me(
    State(app): State<Arc<App>>,
    Extension(caller): Extension<Caller>,
    Extension(realm): Extension<Arc<Realm>>,
) -> impl IntoResponse {
    Json(json!({
        "name": app.name_of(&caller),
        "admin": caller.may_delete,
        "person": caller.is_person,
        "maxMessageChars": realm.rooms.options().max_message_chars,
    }))
}

/// A wait made here consumes nothing.
pub async fn tool(
    State(app): State<Arc<App>>,
    Extension(caller): Extension<Caller>,
    Extension(realm): Extension<Arc<Realm>>,
    Path(name): Path<String>,
    body: Body,
) -> Result<Response, Response> {
    let tool = tools::find(&name).ok_or_else(|| StatusCode::NOT_FOUND.into_response())?;
    let _standing = OptionFuture::from(tools::is_wait(&name).then(|| gate::stand(&app))).await.transpose()?;
    let (arguments, tools) = (gate::read_body(body).await?, Tools::new(realm.rooms.clone(), None));
    Ok(answer(tools.run(tool, &String::from_utf8_lossy(&arguments), caller, None, Reply::on(&app.stopping)).await))
}

pub fn answer(outcome: crate::Result<String>) -> Response {
    match outcome {
        Ok(json) => ([(header::CONTENT_TYPE, "application/json")], json).into_response(),
        Err(error) => (StatusCode::UNPROCESSABLE_ENTITY, error.to_string()).into_response(),
    }
}

/// Sends the list of rooms whenever it changes. The page fetches what it lacks by `seq`, so it can miss nothing.
pub async fn events(
    State(app): State<Arc<App>>,
    Extension(realm): Extension<Arc<Realm>>,
) -> Result<impl IntoResponse, Response> {
    let standing = gate::stand(&app).await?;
    let (updates, mut received) = tokio::sync::mpsc::channel(1);
    tokio::spawn(app.stopping.clone().run_until_cancelled_owned(async move {
        let (mut changes, mut sent, _standing) = (realm.rooms.changes(), None, standing);
        while let Ok(rooms) = realm.rooms.all_rooms().await
            && !updates.is_closed()
        {
            let names: Vec<_> = rooms.iter().map(|room| room.name.clone()).collect();
            if sent.as_ref() != Some(&rooms) {
                let _ = updates.send(Event::default().data(wire::to_json(&wire::to_value(sent.insert(rooms))))).await;
                tokio::time::sleep(UPDATE_AT_MOST_EVERY).await;
            }
            changes.next(&names, true).await;
        }
    }));
    let stream = futures::stream::poll_fn(move |cx| received.poll_recv(cx).map(|event| event.map(Ok::<_, Infallible>)));
    Ok(Sse::new(stream).keep_alive(KeepAlive::default()))
}
