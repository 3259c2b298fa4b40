//! `serve`: MCP over Streamable HTTP, and the web page.

mod app;
mod assets;
mod auth;
mod cross_site;
mod events;
mod farewell;
mod histories;
mod hits;
mod job;
mod limits;
mod marks;
mod mcp;
mod monitoring;
mod oversight;
mod queue;
mod responses;
mod scopes;
mod sessions;
mod shutdown;
mod web;

use std::sync::Arc;

use app::App;
pub use app::Config;
use axum::routing::{any, get, post};
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use farewell::Farewell;
use limits::Limits;
use scopes::TokenScopes;
use shutdown::DrainingListener;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::backend::Backend;
use crate::backend::files::machines;
use crate::tools::metrics;
use crate::{Rooms, platform};

/// When the server stops.
pub enum Until {
    /// The process is asked to end. Open pages wait for a restart.
    Signal,
    /// The work beside which it runs has ended, and has cancelled this. Open pages first load the last state.
    WorkEnds(CancellationToken),
}

/// Serves until it is to stop, and then answers the open waits.
pub async fn serve(rooms: Rooms, listener: TcpListener, config: Config, until: Until) -> anyhow::Result<()> {
    metrics::start();
    let stopping = CancellationToken::new();
    let app = Arc::new(App {
        backend: rooms.backend().clone(),
        scopes: TokenScopes::new(rooms),
        config,
        address: listener.local_addr()?,
        limits: Limits::new(),
        farewell: Farewell::default(),
        stopping: stopping.clone(),
    });
    let listener = DrainingListener::new(listener, stopping.clone())?;
    let all_requests_read = listener.all_requests_read();
    let grace_begins = listener.all_requests_read();
    // This fails only for a connection that has closed already.
    let listener = listener.tap_io(|connection| _ = connection.set_nodelay(true));
    let serving = axum::serve(listener, router(app.clone())).with_graceful_shutdown(all_requests_read);
    let stop = async {
        match until {
            Until::Signal => platform::termination().await?,
            Until::WorkEnds(ended) => {
                ended.cancelled().await;
                app.farewell.say().await;
            }
        }
        tracing::info!("stopping");
        stopping.cancel();
        grace_begins.await;
        shutdown::grace_period(&app.limits).await;
        Ok(())
    };
    tokio::spawn(stopping.clone().run_until_cancelled_owned(stay_the_writer(app.backend.clone())));
    Ok(tokio::select! { biased; ended = stop => ended, ended = serving => ended }?)
}

/// Keeps other machines from taking over a data directory on a network file system while this server is idle.
async fn stay_the_writer(backend: Arc<Backend>) {
    if !matches!(&*backend, Backend::Files(directory) if directory.machines.network.is_some()) {
        return;
    }
    loop {
        tokio::time::sleep(machines::RENEW_EVERY.get()).await;
        if let Err(error) = backend.check().await {
            tracing::error!("{}", error.message);
        }
    }
}

/// A layer applies only to the routes above it. So the page's files need no token, and `/healthz` takes any `Host`.
fn router(app: Arc<App>) -> Router {
    Router::new()
        .route("/mcp", any(mcp::handle))
        .route("/api/me", get(web::me))
        .route("/api/events", get(events::stream))
        .route("/api/rooms", get(events::poll))
        .route("/api/line/{room}/{seq}", get(hits::line))
        .route("/api/tools/{tool}", post(web::tool))
        .route("/metrics", get(monitoring::metrics))
        .route("/api/marks", post(marks::marks))
        .merge(oversight::routes())
        .merge(queue::routes())
        .merge(job::routes())
        .merge(histories::routes())
        .route_layer(middleware::from_fn_with_state(app.clone(), auth::authenticate))
        .fallback(get(assets::file))
        .layer(middleware::from_fn_with_state(app.clone(), cross_site::protect))
        .route("/healthz", get(monitoring::health))
        .with_state(app)
}
