//! `token`: manages the tokens of HTTP clients.

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use serde_json::json;

use crate::backend::tokens::Grant;
use crate::cli::context::Settings;
use crate::cli::output::{self, Format};
use crate::{ErrorKind, Rooms};

#[derive(Subcommand)]
pub enum Command {
    /// Make a token that acts as this agent, and print it; it cannot be shown again
    Add {
        name: String,
        /// Also allow clearing rooms
        #[arg(long)]
        admin: bool,
        /// Mark its messages as written by a person
        #[arg(long)]
        person: bool,
        /// Limit it to this room, and hide all others from it; repeatable
        #[arg(long, value_name = "ROOM")]
        room: Vec<String>,
    },
    /// List who has tokens
    List(Format),
    /// Revoke all of an agent's tokens, with immediate effect
    Revoke { name: String },
}

pub async fn run(settings: &Settings, command: Command) -> Result<()> {
    let rooms = settings.open().await?;
    match command {
        Command::Add { name, admin, person, room } => {
            let grant = Grant { admin, person, rooms: room, ..Grant::new(name) };
            output::print(&issue(&rooms, grant).await?)
        }
        Command::List(format) => list(&rooms, format).await,
        Command::Revoke { name } => revoke(&rooms, &name).await,
    }
}

/// Stores a new token, and gives its secret.
pub async fn issue(rooms: &Rooms, mut grant: Grant) -> Result<String> {
    // Only the component knows which names are valid, and this call makes it check one.
    rooms.list_rooms(Some(&grant.name), Some(1), None).await?;
    grant.rooms.sort();
    grant.rooms.dedup();
    for room in &grant.rooms {
        match rooms.get_message_count(room).await {
            Ok(_) => {}
            // The room may be created later.
            Err(error) if error.kind == ErrorKind::RoomNotFound => output::warn(&error.message),
            Err(error) => return Err(error.into()),
        }
    }
    rooms.tokens().add(&grant).await.context("cannot store the token")
}

async fn list(rooms: &Rooms, format: Format) -> Result<()> {
    let tokens = rooms.tokens().list().await?;
    let grants: Vec<_> = tokens.into_iter().map(|(_hash, grant)| grant).collect();
    let header = ["NAME", "KIND", "CREATED", "ROOMS"];
    format.print(json!({ "tokens": grants }), || output::table(header, grants.iter().map(row)))
}

fn row(grant: &Grant) -> [String; 4] {
    let kind = if grant.sign_in {
        "sign-in link"
    } else if grant.admin {
        "admin"
    } else if grant.person {
        "person"
    } else {
        "agent"
    };
    let rooms = if grant.rooms.is_empty() { "all".into() } else { grant.rooms.join(" ") };
    [grant.name.clone(), kind.into(), output::local_time(&grant.created_at), rooms]
}

async fn revoke(rooms: &Rooms, name: &str) -> Result<()> {
    let count = rooms.tokens().revoke(name).await?;
    ensure!(count > 0, "{name:?} has no token");
    output::print(&format!("Revoked {count} token(s)"))
}
