//! `create`: creates a room.

use anyhow::Result;

use crate::cli::context::Settings;
use crate::cli::output::Format;

#[derive(clap::Args)]
pub struct Args {
    room: String,
    /// What the room is for
    #[arg(long, short)]
    description: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(settings: &Settings, Args { room, description, format }: Args) -> Result<()> {
    let rooms = settings.open().await?;
    rooms.create_room(&room, description.as_deref()).await?;
    format.print_success(&room, &format!("Created {room}"))
}
