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
use crate::backend::tokens::Grant;
use crate::{ErrorKind, Rooms, http};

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
    let grant = Grant { sign_in: true, admin: address.ip().is_loopback(), ..Grant::new(person.clone()) };
    let sign_in = match no_auth {
        false => format!("#token={}", add(&rooms, grant).await?),
        true => String::new(),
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
        http::Config { needs_tokens: !no_auth, person, allowed_hosts: allow_host, legacy: settings.legacy_tools },
    )
    .await
}

pub async fn token(rooms: &Rooms, command: Token) -> Result<()> {
    let tokens = rooms.tokens();
    match command {
        Token::Add { name, admin, person, room } => {
            show::print(&add(rooms, Grant { admin, person, rooms: room, ..Grant::new(name) }).await?)
        }
        Token::List(format) => {
            let grants: Vec<_> = tokens.list().await?.into_iter().map(|(_, grant)| grant).collect();
            let kind = |grant: &Grant| {
                if grant.sign_in {
                    "sign-in link"
                } else if grant.admin {
                    "admin"
                } else if grant.person {
                    "person"
                } else {
                    "agent"
                }
            };
            let rooms_of = |grant: &Grant| if grant.rooms.is_empty() { "all".into() } else { grant.rooms.join(" ") };
            let rows = grants
                .iter()
                .map(|grant| [grant.name.clone(), kind(grant).into(), show::time(&grant.created_at), rooms_of(grant)]);
            format.print(json!({ "tokens": grants }), || show::table(["NAME", "KIND", "CREATED", "ROOMS"], rows))
        }
        Token::Revoke { name } => {
            let count = tokens.revoke(&name).await?;
            ensure!(count > 0, "{name:?} has no token");
            show::print(&format!("Revoked {count} token(s)"))
        }
    }
}

async fn add(rooms: &Rooms, mut grant: Grant) -> Result<String> {
    // The guest knows what a name may be.
    rooms.list_rooms_v2(Some(&grant.name), Some(1), None).await?;
    grant.rooms.sort();
    grant.rooms.dedup();
    for room in &grant.rooms {
        match rooms.get_message_count(room).await {
            Err(error) if error.kind == ErrorKind::RoomNotFound => show::warn(Some(&error.message)),
            found => drop(found?),
        }
    }
    rooms.tokens().add(&grant).await.context("cannot store the token")
}
