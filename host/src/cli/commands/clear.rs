//! `clear`: drops a room's messages, as a person.

use anyhow::Result;
use serde_json::json;

use crate::cli::context::Settings;
use crate::cli::output::Format;
use crate::runner::RunFiles;

#[derive(clap::Args)]
pub struct Args {
    room: String,
    #[command(flatten)]
    format: Format,
    /// Required, because this cannot be undone
    #[arg(long)]
    confirm: bool,
}

pub async fn run(settings: &Settings, Args { room, format, confirm }: Args) -> Result<()> {
    let rooms = settings.open().await?;
    // A command that runs under an agent's name is that agent's, and a pause binds it.
    let is_person = settings.agent().is_none();
    let count = rooms.clear_room_messages(&room, confirm, Some(&settings.acting_name()?), is_person).await?;
    RunFiles::erase_afterwards(Some(&settings.data_dir()?.path), &rooms, &room).await?;
    let record = json!({ "success": true, "roomName": room, "clearedCount": count });
    format.print(record, || format!("Dropped {count} message(s)"))
}
