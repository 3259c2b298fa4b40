//! `resume`: ends a room's pause.

use anyhow::Result;

use crate::cli::context::Settings;
use crate::cli::output::Format;

#[derive(clap::Args)]
pub struct Args {
    room: String,
    #[command(flatten)]
    format: Format,
}

pub async fn run(settings: &Settings, Args { room, format }: Args) -> Result<()> {
    let rooms = settings.open().await?;
    rooms.resume_room(&room, &settings.acting_name()?).await?;
    format.print_success(&room, &format!("Resumed {room}"))
}
