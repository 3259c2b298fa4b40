//! `/mcp`: hands each request to rmcp's service, and watches its reply go out so that the mail in it is marked read.

use std::sync::Arc;

use axum::Extension;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode};
use axum::response::Response;
use futures::StreamExt;
use rmcp::model::RequestId;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::sync::OwnedSemaphorePermit;
use tokio_util::sync::CancellationToken;

use super::app::App;
use super::scopes::TokenScope;
use super::{auth, limits, responses};
use crate::backend::presumed_token::PresumedToken;
use crate::mcp::Server;
use crate::mcp::envelope::Envelope;
use crate::mcp::ledger::Ledger;
use crate::runner::RunFiles;
use crate::tools::{self, Caller, Reply, Tools};

const MAX_SESSIONS: usize = 4096;

/// The few fields of a JSON-RPC message that are needed before rmcp parses it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Head {
    id: Option<RequestId>,
    method: String,
    params: Option<Params>,
}

#[derive(Deserialize)]
struct Params {
    /// The name of the tool that is called.
    name: Option<String>,
    /// The id of the request that is cancelled.
    #[serde(rename = "requestId")]
    id: Option<RequestId>,
}

pub async fn handle(
    State(app): State<Arc<App>>,
    Extension(caller): Extension<Caller>,
    Extension(scope): Extension<Arc<TokenScope>>,
    request: Request,
) -> Result<Response, Response> {
    let (mut parts, body) = request.into_parts();
    let mut body = limits::read_body(body).await?;
    let mut envelope = Envelope::open(&mut body, caller.clone(), Reply::on(&app.stopping));
    let head: Head = serde_json::from_slice(&body).unwrap_or_default();
    let tool = head.params.as_ref().and_then(|params| params.name.as_deref()).unwrap_or_default();
    // A send has the store confirm its token along with the write. Anything else waits for that here.
    let mut token = parts.extensions.remove::<PresumedToken>();
    if let Some(token) = token.take_if(|_| (&*head.method, tool) != ("tools/call", "send_message")) {
        auth::confirm(&app, &token).await?;
    }
    envelope.token = token.clone();
    if head.method == "initialize" && scope.sessions.count().await >= MAX_SESSIONS {
        return Err(responses::refuse(
            StatusCode::SERVICE_UNAVAILABLE,
            format!("the limit is {MAX_SESSIONS} sessions"),
        ));
    }

    let is_event_stream = parts.method == Method::GET;
    let stays_open = is_event_stream || head.method == "subscriptions/listen" || tools::is_wait(tool);
    let permit = if stays_open { Some(app.limits.begin_long_request()?) } else { None };

    // The ledger serves many sessions, and the id of a request is unique only within its own.
    let session = match parts.headers.get("mcp-session-id") {
        Some(id) => format!("{id:?}"),
        None => uuid::Uuid::new_v4().to_string(),
    };
    let ledger_key = |id: RequestId| RequestId::String(format!("{session} {id}").into());
    let ledger = &scope.sessions.ledger;
    if head.method == "notifications/cancelled"
        && let Some(id) = head.params.and_then(|params| params.id)
    {
        ledger.cancel(&ledger_key(id)).await;
    }
    // A message with an id and no method is the client's answer to a request of ours, and gets no reply.
    let id = if head.method.is_empty() { None } else { head.id.map(ledger_key) };
    if let Some(id) = &id {
        ledger.owe(id.clone(), envelope.reply.clone());
    }
    let mut pending = PendingReply { ledger: ledger.clone(), id, reply: envelope.reply.clone(), _permit: permit };

    // When the server stops, an event stream is cut off, while any other request still gets its reply.
    let cut_off = if is_event_stream { app.stopping.clone() } else { CancellationToken::new() };
    parts.extensions.insert(envelope);
    let request = Request::from_parts(parts, Body::from(body));
    let response = service(&app, &scope, caller).handle(request).await.map(Body::new);
    let response = match token {
        Some(token) => hold_until_confirmed(&app, &token, response).await?,
        None => response,
    };
    Ok(response.map(|body| {
        let frames = body.into_data_stream().inspect(move |frame| {
            if let Ok(bytes) = frame {
                pending.on_frame(bytes);
            }
        });
        Body::from_stream(frames.take_until(cut_off.cancelled_owned()))
    }))
}

/// Waits for the whole reply, so that a revoked token can still be answered with 401 in its place.
async fn hold_until_confirmed(app: &App, token: &PresumedToken, response: Response) -> Result<Response, Response> {
    let (parts, body) = response.into_parts();
    let reply = axum::body::to_bytes(body, usize::MAX).await;
    auth::confirm(app, token).await?;
    let reply = reply.map_err(|error| responses::refuse(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?;
    Ok(Response::from_parts(parts, reply.into()))
}

fn service(app: &App, scope: &TokenScope, caller: Caller) -> StreamableHttpService<Server, LocalSessionManager> {
    let rooms = scope.rooms.clone();
    let legacy = app.config.legacy;
    let after_clear = RunFiles::eraser(app.config.data_dir.clone());
    let server = move || {
        let tools = Tools::new(rooms.clone(), None, after_clear.clone());
        Ok(Server::new(tools, legacy, caller.pinned.clone(), None))
    };
    // `cross_site` has checked `Host` and `Origin` already, as it does for the other routes.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_max_request_body_bytes(limits::MAX_BODY_BYTES);
    StreamableHttpService::new(server, scope.sessions.manager.clone(), config)
}

/// A reply that has not gone out. Dropping it, as a disconnect does, cancels the request.
struct PendingReply {
    ledger: Arc<Ledger>,
    id: Option<RequestId>,
    reply: Reply,
    _permit: Option<OwnedSemaphorePermit>,
}

impl PendingReply {
    /// Tells the ledger when the frame that carries mail goes out. It does so from a task that first yields, so that
    /// this frame, and those of other agents that the same message woke, are written before any mail is marked read.
    fn on_frame(&mut self, frame: &[u8]) {
        if self.id.is_some()
            && self.reply.carries_mail()
            && is_result(frame)
            && let Some(id) = self.id.take()
        {
            let ledger = self.ledger.clone();
            tokio::spawn(async move {
                tokio::task::yield_now().await;
                ledger.sent(&id).await;
            });
        }
    }
}

/// Whether a frame, which is one event or a whole body, holds the result and not a notification that precedes it.
fn is_result(frame: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Answer {
        #[serde(rename = "result")]
        _result: IgnoredAny,
    }
    let mut messages = frame.split(|byte| *byte == b'\n').map(|line| line.strip_prefix(b"data:").unwrap_or(line));
    messages.any(|message| serde_json::from_slice::<Answer>(message).is_ok())
}

impl Drop for PendingReply {
    fn drop(&mut self) {
        if let Some(id) = &self.id {
            self.ledger.abandon(id);
        }
    }
}
