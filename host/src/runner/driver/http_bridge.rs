//! Our stdio server behind a port on loopback, for one turn of an agent that takes MCP servers only over HTTP.
//!
//! The server is the one that other agents start themselves, so it keeps the agent to its name and its role. The token
//! is made for this turn, is stored nowhere, and opens nothing else.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::Ipv4Addr;
use std::process::{ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use anyhow::{Context, Result};
use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::mcp::envelope::MAX_REQUEST_BYTES;
use crate::platform::keeper::Order;

/// Those who wait for a reply, by the id of their request. This is `None` once the server has ended.
type Waiting = Arc<Mutex<Option<HashMap<String, oneshot::Sender<Value>>>>>;

struct Bridge {
    /// Hashes are compared, so that the time of a comparison says nothing of the token.
    authorization_hash: Vec<u8>,
    /// `None` ends the server.
    to_server: mpsc::Sender<Option<String>>,
    waiting: Waiting,
}

/// Serves until `ended` is cancelled, and gives the URL and the token. `keeper` runs the server.
pub fn open(mut keeper: Command, runtime: &Handle, ended: CancellationToken) -> Result<(String, String)> {
    let _in_runtime = runtime.enter();
    let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    listener.set_nonblocking(true)?;
    let url = format!("http://{}/mcp", listener.local_addr()?);
    let listener = TcpListener::from_std(listener)?;
    let token = format!("{}{}", uuid::Uuid::new_v4().simple(), uuid::Uuid::new_v4().simple());

    let mut server = keeper.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut input = server.stdin.take().context("the keeper has no stdin")?;
    let output = server.stdout.take().context("the keeper has no stdout")?;
    Order { is_dialogue: true, ..Order::default() }.send(&mut input)?;
    let (to_server, queued) = mpsc::channel::<Option<String>>();
    thread::spawn(move || queued.into_iter().map_while(|line| line).try_for_each(|line| writeln!(input, "{line}")));
    let waiting = Waiting::new(Mutex::new(Some(HashMap::new())));
    thread::spawn({
        let waiting = waiting.clone();
        move || {
            pass_replies_on(output, &waiting);
            server.wait()
        }
    });

    let authorization_hash = Sha256::digest(format!("Bearer {token}")).to_vec();
    let bridge = Bridge { authorization_hash, to_server: to_server.clone(), waiting };
    let router = Router::new().route("/mcp", post(handle)).with_state(Arc::new(bridge));
    runtime.spawn(async move {
        ended.run_until_cancelled(axum::serve(listener, router).into_future()).await;
        // This fails only if the server has ended already.
        let _ = to_server.send(None);
    });
    Ok((url, token))
}

/// The server's notifications are dropped, since a reply in plain JSON has no room for them.
fn pass_replies_on(output: ChildStdout, waiting: &Waiting) {
    let lock = || waiting.lock().expect("no holder panics");
    for line in BufReader::new(output).lines().map_while(Result::ok) {
        if let Ok(reply) = serde_json::from_str::<Value>(&line)
            && reply["method"].is_null()
            && let Some(waiter) = lock().as_mut().and_then(|waiting| waiting.remove(&reply["id"].to_string()))
        {
            // This fails only if the agent has hung up.
            let _ = waiter.send(reply);
        }
    }
    *lock() = None;
}

async fn handle(State(bridge): State<Arc<Bridge>>, request: Request) -> Result<Response, StatusCode> {
    let authorization = request.headers().get(header::AUTHORIZATION).ok_or(StatusCode::UNAUTHORIZED)?;
    if Sha256::digest(authorization.as_bytes()).to_vec() != bridge.authorization_hash {
        return Err(StatusCode::UNAUTHORIZED);
    }
    let body = to_bytes(request.into_body(), MAX_REQUEST_BYTES).await.map_err(|_| StatusCode::PAYLOAD_TOO_LARGE)?;
    let message = serde_json::from_slice(&body).ok().filter(Value::is_object).ok_or(StatusCode::BAD_REQUEST)?;
    let reply = match message.get("id") {
        Some(id) if message["method"].is_string() => Some(bridge.expect_reply(id)?),
        _ => None,
    };
    bridge.to_server.send(Some(message.to_string())).map_err(|_| StatusCode::BAD_GATEWAY)?;
    match reply {
        Some(reply) => Ok(Json(reply.await.map_err(|_| StatusCode::BAD_GATEWAY)?).into_response()),
        None => Ok(StatusCode::ACCEPTED.into_response()),
    }
}

impl Bridge {
    fn expect_reply(&self, id: &Value) -> Result<oneshot::Receiver<Value>, StatusCode> {
        let mut waiting = self.waiting.lock().expect("no holder panics");
        let waiting = waiting.as_mut().ok_or(StatusCode::BAD_GATEWAY)?;
        waiting.retain(|_, waiter| !waiter.is_closed());
        if waiting.contains_key(&id.to_string()) {
            return Err(StatusCode::CONFLICT);
        }
        let (waiter, reply) = oneshot::channel();
        waiting.insert(id.to_string(), waiter);
        Ok(reply)
    }
}
