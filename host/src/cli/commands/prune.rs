//! `prune`: drops a room's old messages.

use anyhow::Result;
use serde_json::json;

use crate::cli::context::Settings;
use crate::cli::output::Format;

#[derive(clap::Args)]
pub struct Args {
    room: String,
    #[command(flatten)]
    format: Format,
    /// Drop the messages before this date or time (UTC unless it has an offset)
    #[arg(long, value_name = "DATE")]
    before: String,
    /// Required, because this cannot be undone
    #[arg(long)]
    confirm: bool,
}

pub async fn run(settings: &Settings, Args { room, format, before, confirm }: Args) -> Result<()> {
    let rooms = settings.open().await?;
    let count = rooms.prune_room(&room, &before, confirm).await?;
    let record = json!({ "success": true, "roomName": room, "prunedCount": count });
    format.print(record, || format!("Dropped {count} message(s)"))
}
