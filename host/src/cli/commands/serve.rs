//! `serve`: runs the HTTP server.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result, ensure};
use tokio::net::{TcpListener, TcpSocket};
use tokio_util::sync::CancellationToken;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::token;
use crate::backend::tokens::Grant;
use crate::cli::context::{Settings, refuse_unexpanded_variable};
use crate::cli::output;
use crate::{Rooms, env, http};

/// All agents may connect at one moment, as after a restart. The system drops connections that do not fit the queue.
const MAX_QUEUED_CONNECTIONS: u32 = 4096;
const USUAL_ADDRESS: &str = "127.0.0.1:7878";
const ANY_FREE_PORT: &str = "127.0.0.1:0";

#[derive(clap::Args)]
pub struct Args {
    /// Where to listen; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = USUAL_ADDRESS)]
    listen: String,
    /// A host name by which clients reach this server, for example through a reverse proxy; repeatable
    #[arg(long, value_name = "NAME", env = env::ALLOWED_HOSTS, value_delimiter = ',')]
    #[arg(value_parser = refuse_unexpanded_variable)]
    allow_host: Vec<String>,
    /// Accept requests without a token; only on a loopback address
    #[arg(long)]
    no_auth: bool,
}

pub async fn run(settings: &Settings, args: Args) -> Result<()> {
    let rooms = settings.open_without_progress().await?;
    let listener = listen(&args).await?;
    let config = announce(settings, &rooms, &listener, args).await?;
    log_to_stderr()?;
    http::serve(rooms, listener, config, http::Until::Signal).await
}

/// For a command that serves the page beside its own work. Another team or server may have the usual port.
pub async fn start_beside(
    settings: &Settings,
    rooms: Rooms,
    work_ended: CancellationToken,
) -> Result<impl Future<Output = Result<()>> + use<>> {
    let at = |address: &str| Args { listen: address.into(), allow_host: Vec::new(), no_auth: false };
    let preferred = std::env::var(env::TEST_PAGE_ADDRESS).unwrap_or_else(|_| USUAL_ADDRESS.into());
    let listener = match listen(&at(&preferred)).await {
        Ok(listener) => listener,
        Err(_) => listen(&at(ANY_FREE_PORT)).await?,
    };
    let config = announce(settings, &rooms, &listener, at(USUAL_ADDRESS)).await?;
    Ok(http::serve(rooms, listener, config, http::Until::WorkEnds(work_ended)))
}

/// Prints the links, with a token for the person who has started the server.
async fn announce(settings: &Settings, rooms: &Rooms, listener: &TcpListener, args: Args) -> Result<http::Config> {
    let address = listener.local_addr()?;
    let person = settings.acting_name()?;

    let sign_in_fragment = if args.no_auth {
        String::new()
    } else {
        let grant = Grant { sign_in: true, admin: address.ip().is_loopback(), ..Grant::new(person.clone()) };
        format!("#token={}", token::issue(rooms, grant).await?)
    };
    let host = address_for_links(address);
    output::print(&format!("MCP:  http://{host}/mcp\nPage: http://{host}/{sign_in_fragment}"))?;

    Ok(http::Config {
        needs_tokens: !args.no_auth,
        person,
        allowed_hosts: args.allow_host,
        legacy: settings.legacy_tools,
        data_dir: settings.data_dir().ok().map(|dir| dir.path),
    })
}

async fn listen(args: &Args) -> Result<TcpListener> {
    let cannot_listen = || format!("cannot listen on {}; give --listen a free HOST:PORT", args.listen);
    let mut addresses = tokio::net::lookup_host(&args.listen).await.with_context(cannot_listen)?;
    let address = addresses.next().with_context(cannot_listen)?;
    if args.no_auth {
        let is_local_only = address.ip().is_loopback() && args.allow_host.is_empty();
        ensure!(is_local_only, "--no-auth is for loopback only, with no --allow-host");
    }
    bind(address).with_context(cannot_listen)
}

fn bind(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    // This lets a restart use the port at once. On Windows, it would let two servers share the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(MAX_QUEUED_CONNECTIONS)
}

/// A server can listen on `0.0.0.0`, but a link cannot point there.
fn address_for_links(address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() { SocketAddr::from((Ipv4Addr::LOCALHOST, address.port())) } else { address }
}

/// Only our own events are logged, because those of libraries quote users' messages.
fn log_to_stderr() -> Result<()> {
    let our_events = Targets::new().with_target("agent_rooms", Level::INFO);
    let subscriber = tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).finish();
    Ok(subscriber.with(our_events).try_init()?)
}
