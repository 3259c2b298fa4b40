//! `rooms`: lists the rooms.

use anyhow::Result;
use serde_json::json;

use crate::cli::context::Settings;
use crate::cli::output::{self, Format};
use crate::types::Room;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    format: Format,
}

pub async fn run(settings: &Settings, Args { format }: Args) -> Result<()> {
    let rooms = settings.open().await?;
    let list = rooms.all_rooms().await?;
    if list.is_empty() && !format.json {
        output::warn_if_any(settings.data_dir_hint().as_deref());
    }
    format.print(json!({ "rooms": list }), || render(&list))
}

fn render(rooms: &[Room]) -> String {
    if rooms.is_empty() {
        return "No rooms yet. Make one with: agent-rooms create ROOM".into();
    }
    output::table(["ROOM", "MESSAGES", "MEMBERS", "CREATED", "DESCRIPTION"], rooms.iter().map(row))
}

fn row(room: &Room) -> [String; 5] {
    let description = room.warning.as_ref().or(room.description.as_ref());
    [
        room.name.clone(),
        room.message_count.to_string(),
        room.user_count.to_string(),
        output::local_time(&room.created_at),
        description.cloned().unwrap_or_default(),
    ]
}
