//! `/mcp`: rmcp's service, between opening the envelope and seeing the reply go out.

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode};
use axum::response::Response;
use futures::StreamExt;
use futures::future::OptionFuture;
use rmcp::model::RequestId;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::sync::OwnedSemaphorePermit;

use super::realms::Realm;
use super::{App, gate};
use crate::Rooms;
use crate::mcp::Server;
use crate::mcp::envelope::Envelope;
use crate::mcp::ledger::Ledger;
use crate::tools::{self, Caller, Reply, Tools};

/// Agents work silently for long, and not every client recovers from a lost session.
const IDLE_SESSION: Duration = Duration::from_secs(3600);
const MAX_SESSIONS: usize = 4096;

/// What outlives a request. Only the revisions with `initialize` have sessions.
pub struct Sessions {
    manager: Arc<LocalSessionManager>,
    ledger: Arc<Ledger>,
}

impl Sessions {
    pub fn new(rooms: Rooms) -> Self {
        let mut manager = LocalSessionManager::default();
        manager.session_config.keep_alive = Some(IDLE_SESSION);
        Self { manager: manager.into(), ledger: Ledger::new(rooms).into() }
    }

    pub fn has_any(&self) -> bool {
        !self.manager.sessions.try_read().is_ok_and(|sessions| sessions.is_empty())
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Head {
    id: Option<RequestId>,
    method: String,
    params: Option<Params>,
}

#[derive(Deserialize)]
struct Params {
    /// Of a tool.
    name: Option<String>,
    /// Of a cancellation.
    #[serde(rename = "requestId")]
    id: Option<RequestId>,
}

pub async fn handle(
    State(app): State<Arc<App>>,
    Extension(caller): Extension<Caller>,
    Extension(realm): Extension<Arc<Realm>>,
    request: Request,
) -> Result<Response, Response> {
    let (mut parts, body) = request.into_parts();
    let mut body = gate::read_body(body).await?;
    let envelope = Envelope::open(&mut body, caller.clone(), Reply::on(&app.stopping));
    let (head, ledger): (Head, _) = (serde_json::from_slice(&body).unwrap_or_default(), &realm.sessions.ledger);
    if head.method == "initialize" && realm.sessions.manager.sessions.read().await.len() >= MAX_SESSIONS {
        return Err(gate::refuse(StatusCode::SERVICE_UNAVAILABLE, format!("the limit is {MAX_SESSIONS} sessions")));
    }

    let tool = head.params.as_ref().and_then(|params| params.name.as_deref()).unwrap_or_default();
    let stands = parts.method == Method::GET || head.method == "subscriptions/listen" || tools::is_wait(tool);
    let _standing = OptionFuture::from(stands.then(|| gate::stand(&app))).await.transpose()?;

    // Ids are unique only within a session.
    let session =
        parts.headers.get("mcp-session-id").map_or_else(|| uuid::Uuid::new_v4().to_string(), |id| format!("{id:?}"));
    let key = |id: RequestId| RequestId::String(format!("{session} {id}").into());
    if let Some(id) = head.params.and_then(|params| params.id).filter(|_| head.method == "notifications/cancelled") {
        ledger.cancel(&key(id)).await;
    }
    let id = head.id.filter(|_| !head.method.is_empty()).map(key);
    let mut owed = Owed { ledger: ledger.clone(), id, reply: envelope.reply.clone(), _standing };
    owed.id.iter().for_each(|id| ledger.owe(id.clone(), envelope.reply.clone()));

    // A standing stream has no reply to wait for when the server stops.
    let stop = if parts.method == Method::GET { app.stopping.clone() } else { Default::default() };
    parts.extensions.insert(envelope);
    let response =
        service(&app, &realm, caller).handle(Request::from_parts(parts, Body::from(body))).await.map(Body::new);
    Ok(response.map(|body| {
        let frames = body.into_data_stream().inspect(move |frame| frame.iter().for_each(|bytes| owed.see(bytes)));
        Body::from_stream(frames.take_until(stop.cancelled_owned()))
    }))
}

fn service(app: &App, realm: &Realm, caller: Caller) -> StreamableHttpService<Server, LocalSessionManager> {
    let (rooms, legacy) = (realm.rooms.clone(), app.config.legacy);
    let server = move || Ok(Server::new(Tools::new(rooms.clone(), None), legacy, caller.pinned.clone(), None));
    // The gate checks `Host` and `Origin`, for every route alike.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_max_request_body_bytes(super::MAX_BODY_BYTES);
    StreamableHttpService::new(server, realm.sessions.manager.clone(), config)
}

/// A reply that has not gone out. Dropping it, as a disconnect does, cancels the request.
struct Owed {
    ledger: Arc<Ledger>,
    id: Option<RequestId>,
    reply: Reply,
    _standing: Option<OwnedSemaphorePermit>,
}

impl Owed {
    /// The task lets this frame, and those of other agents woken with it, be written first.
    fn see(&mut self, frame: &[u8]) {
        if let Some(id) = self.id.take_if(|_| self.reply.carries_mail() && is_result(frame)) {
            let ledger = self.ledger.clone();
            tokio::spawn(async move {
                tokio::task::yield_now().await;
                ledger.sent(&id).await;
            });
        }
    }
}

/// Whether a frame, which is one event or a whole body, is the answer rather than a notice before it.
fn is_result(frame: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Answer {
        #[serde(rename = "result")]
        _result: IgnoredAny,
    }
    let mut messages = frame.split(|byte| *byte == b'\n').map(|line| line.strip_prefix(b"data:").unwrap_or(line));
    messages.any(|message| serde_json::from_slice::<Answer>(message).is_ok())
}

impl Drop for Owed {
    fn drop(&mut self) {
        self.id.iter().for_each(|id| self.ledger.abandon(id));
    }
}
