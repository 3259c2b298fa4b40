//! `serve`: MCP over Streamable HTTP, and the web page.

mod gate;
mod mcp;
mod monitoring;
mod oversight;
mod realms;
mod web;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::routing::{any, get, post};
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::backend::Backend;
use crate::tools::{Caller, metrics};
use crate::{Rooms, platform};
use realms::Realms;

/// A 1 MiB attachment fits, even if each of its bytes is escaped.
const MAX_BODY_BYTES: usize = 8 << 20;
/// Waits and open streams. Their limit is the lower one, so that they cannot starve other requests.
const MAX_STANDING: usize = 4096;
const MAX_REQUESTS: usize = MAX_STANDING + 1024;
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);

pub struct Config {
    /// Without, anyone is let in, under any name.
    pub needs_tokens: bool,
    /// Who the page is when there are no tokens.
    pub person: String,
    pub allowed_hosts: Vec<String>,
    pub legacy: bool,
}

struct App {
    store: Arc<Backend>,
    realms: Realms,
    config: Config,
    address: SocketAddr,
    requests: Arc<Semaphore>,
    standing: Arc<Semaphore>,
    stopping: CancellationToken,
}

impl App {
    fn name_of<'a>(&'a self, caller: &'a Caller) -> &'a str {
        caller.pinned.as_ref().unwrap_or(&self.config.person)
    }
}

/// Serves until the process is asked to end, and then answers the open waits.
pub async fn serve(rooms: Rooms, listener: TcpListener, config: Config) -> anyhow::Result<()> {
    platform::allow_many_open_files();
    metrics::start();
    let (stopping, store, realms) = (CancellationToken::new(), rooms.backend().clone(), Realms::new(rooms));
    let (address, requests) = (listener.local_addr()?, Arc::new(Semaphore::new(MAX_REQUESTS)));
    let standing = Arc::new(Semaphore::new(MAX_STANDING));
    let app = Arc::new(App { store, realms, config, address, requests, standing, stopping: stopping.clone() });
    let router = Router::new()
        .route("/mcp", any(mcp::handle))
        .route("/api/me", get(web::me))
        .route("/api/events", get(web::events))
        .route("/api/tools/{tool}", post(web::tool))
        .route("/metrics", get(monitoring::metrics))
        .merge(oversight::routes())
        .route_layer(middleware::from_fn_with_state(app.clone(), gate::authenticate))
        .fallback(get(web::file))
        .layer(middleware::from_fn_with_state(app.clone(), gate::admit))
        .route("/healthz", get(monitoring::health))
        .with_state(app);

    let listener = listener.tap_io(|connection| _ = connection.set_nodelay(true));
    let serving = axum::serve(listener, router).with_graceful_shutdown(stopping.clone().cancelled_owned());
    let stop = async {
        platform::termination().await?;
        tracing::info!("stopping");
        stopping.cancel();
        tokio::time::sleep(SHUTDOWN_GRACE).await;
        Ok(())
    };
    Ok(tokio::select! { biased; ended = stop => ended, ended = serving => ended }?)
}
