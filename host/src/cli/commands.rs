//! What each subcommand does.

use std::io;

use anyhow::{Context, Result};
use serde_json::json;

use super::args::{self, Cli, Command, Settings};
use super::show;
use crate::Rooms;
use crate::mcp::{Server, stdio};
use crate::tools::{self, Tools, success};
use crate::types::{Draft, PageQuery};

pub async fn run(Cli { settings, command }: Cli) -> Result<()> {
    let Some(command) = command else {
        return stdio::serve(Server::new(settings.open(None).await?, settings.caller())).await;
    };
    let open = || settings.open(Some(show::progress));
    match command {
        Command::Call { tool, json } => call(open().await?, &settings, &tool, json).await,
        Command::Create { room, description, format } => {
            open().await?.create_room(&room, description.as_deref()).await?;
            format.print(json!({ "success": true, "roomName": room }), || format!("Created {room}"))
        }
        Command::Rooms(format) => {
            let rooms = open().await?.list_rooms().await?;
            format.print(json!({ "rooms": rooms }), || show::rooms(&rooms))
        }
        Command::Status { room, format } => {
            let status = open().await?.get_status(room.as_deref()).await?;
            format.print(&status, || show::status(&status))
        }
        Command::Send(args) => send(&open().await?, &settings, args).await,
        Command::Read(args) => read(&open().await?, &settings, args).await,
    }
}

async fn call(rooms: Rooms, settings: &Settings, name: &str, json: String) -> Result<()> {
    let names = || tools::all().map(|tool| tool.name).collect::<Vec<_>>().join(", ");
    let tool = tools::find(name).with_context(|| format!("Unknown tool {name:?}. The tools are {}.", names()))?;
    let json = if json == "-" { io::read_to_string(io::stdin())? } else { json };
    show::print_json(&Tools::new(rooms).run(tool, &json, settings.caller()).await?)
}

async fn send(rooms: &Rooms, settings: &Settings, args: args::Send) -> Result<()> {
    let receipt = rooms.send_message(&Draft::new(&settings.person()?, &args.room, &args.text)).await?;
    args.format.print(success(&receipt), || format!("Sent #{} to {}", receipt.seq, receipt.room_name))
}

async fn read(rooms: &Rooms, settings: &Settings, args: args::Read) -> Result<()> {
    let query = PageQuery {
        room_name: args.room,
        agent_name: args.mentions_only.then(|| settings.person()).transpose()?,
        limit: args.limit,
        offset: args.offset,
        mentions_only: Some(args.mentions_only),
    };
    let page = rooms.get_messages(&query).await?;
    show::warn(page.warning.as_deref());
    args.format.print(&page, || show::messages(page.messages.iter().rev(), false))
}
