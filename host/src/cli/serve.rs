//! `serve` and `token`.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::args::{Serve, Token};
use super::settings::Settings;
use super::show;
use crate::backend::files::tokens::{Grant, Tokens};
use crate::{Rooms, http};

pub async fn serve(rooms: Rooms, settings: &Settings, Serve { listen, allow_host, no_auth }: Serve) -> Result<()> {
    let cannot_listen = || format!("cannot listen on {listen}; give --listen a free HOST:PORT");
    let address =
        tokio::net::lookup_host(&listen).await.with_context(cannot_listen)?.next().with_context(cannot_listen)?;
    ensure!(
        !no_auth || (address.ip().is_loopback() && allow_host.is_empty()),
        "--no-auth is for loopback only, with no --allow-host"
    );
    let listener = tokio::net::TcpListener::bind(address).await.with_context(cannot_listen)?;

    let person = settings.person()?;
    let tokens = (!no_auth).then(|| Tokens::of(rooms.data_dir()));
    let sign_in = match &tokens {
        Some(tokens) => {
            format!("#token={}", add(&rooms, tokens, Grant { sign_in: true, ..Grant::new(person.clone()) }).await?)
        }
        None => String::new(),
    };
    let bound = listener.local_addr()?;
    let shown = if bound.ip().is_unspecified() { SocketAddr::from((Ipv4Addr::LOCALHOST, bound.port())) } else { bound };
    show::print(&format!("MCP:  http://{shown}/mcp\nPage: http://{shown}/{sign_in}"))?;

    // Only our own events: those of libraries quote messages.
    let ours = Targets::new().with_target("agent_rooms", Level::INFO);
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).finish().with(ours).try_init()?;
    http::serve(
        rooms,
        listener,
        http::Config { tokens, person, allowed_hosts: allow_host, legacy: settings.legacy_tools },
    )
    .await
}

pub async fn token(rooms: &Rooms, command: Token) -> Result<()> {
    let tokens = Tokens::of(rooms.data_dir());
    match command {
        Token::Add { name, admin, person } => {
            show::print(&add(rooms, &tokens, Grant { admin, person, ..Grant::new(name) }).await?)
        }
        Token::List(format) => {
            let grants: Vec<_> = tokens.list()?.into_iter().map(|(_, grant)| grant).collect();
            let kind = |grant: &Grant| {
                if grant.admin {
                    "admin"
                } else if grant.person {
                    "person"
                } else if grant.sign_in {
                    "sign-in link"
                } else {
                    "agent"
                }
            };
            let rows =
                grants.iter().map(|grant| [grant.name.clone(), kind(grant).into(), show::time(&grant.created_at)]);
            format.print(json!({ "tokens": grants }), || show::table(["NAME", "KIND", "CREATED"], rows))
        }
        Token::Revoke { name } => {
            let count = tokens.revoke(&name)?;
            ensure!(count > 0, "{name:?} has no token");
            show::print(&format!("Revoked {count} token(s)"))
        }
    }
}

async fn add(rooms: &Rooms, tokens: &Tokens, grant: Grant) -> Result<String> {
    // The guest knows what a name may be.
    rooms.list_rooms(Some(&grant.name)).await?;
    tokens.add(&grant).context("cannot store the token")
}
