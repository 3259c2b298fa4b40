//! `serve`: MCP over Streamable HTTP, and the web page.

mod app;
mod assets;
mod auth;
mod cross_site;
mod events;
mod limits;
mod mcp;
mod monitoring;
mod oversight;
mod responses;
mod scopes;
mod sessions;
mod web;

use std::sync::Arc;
use std::time::Duration;

use app::App;
pub use app::Config;
use axum::routing::{any, get, post};
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use limits::Limits;
use scopes::TokenScopes;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::env::NamedDuration;
use crate::tools::metrics;
use crate::{Rooms, platform};

/// How long open requests have to finish after the process is asked to end.
const SHUTDOWN_GRACE: NamedDuration = NamedDuration::new("shutdown-grace", Duration::from_secs(3));

/// Serves until the process is asked to end, and then answers the open waits.
pub async fn serve(rooms: Rooms, listener: TcpListener, config: Config) -> anyhow::Result<()> {
    platform::allow_many_open_files();
    metrics::start();
    let stopping = CancellationToken::new();
    let app = App {
        backend: rooms.backend().clone(),
        scopes: TokenScopes::new(rooms),
        config,
        address: listener.local_addr()?,
        limits: Limits::new(),
        stopping: stopping.clone(),
    };
    // This fails only for a connection that has closed already.
    let listener = listener.tap_io(|connection| _ = connection.set_nodelay(true));
    let serving = axum::serve(listener, router(app.into())).with_graceful_shutdown(stopping.clone().cancelled_owned());
    let stop = async {
        platform::termination().await?;
        tracing::info!("stopping");
        stopping.cancel();
        tokio::time::sleep(SHUTDOWN_GRACE.get()).await;
        Ok(())
    };
    Ok(tokio::select! { biased; ended = stop => ended, ended = serving => ended }?)
}

/// A layer applies only to the routes above it. So the page's files need no token, and `/healthz` takes any `Host`.
fn router(app: Arc<App>) -> Router {
    Router::new()
        .route("/mcp", any(mcp::handle))
        .route("/api/me", get(web::me))
        .route("/api/events", get(events::stream))
        .route("/api/tools/{tool}", post(web::tool))
        .route("/metrics", get(monitoring::metrics))
        .merge(oversight::routes())
        .route_layer(middleware::from_fn_with_state(app.clone(), auth::authenticate))
        .fallback(get(assets::file))
        .layer(middleware::from_fn_with_state(app.clone(), cross_site::protect))
        .route("/healthz", get(monitoring::health))
        .with_state(app)
}
