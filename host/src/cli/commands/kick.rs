//! `kick`: removes a member from a room.

use anyhow::Result;

use crate::cli::context::Settings;
use crate::cli::output::Format;

#[derive(clap::Args)]
pub struct Args {
    room: String,
    name: String,
    #[command(flatten)]
    format: Format,
}

pub async fn run(settings: &Settings, Args { room, name, format }: Args) -> Result<()> {
    let rooms = settings.open().await?;
    rooms.kick_member(&room, &settings.acting_name()?, &name).await?;
    format.print_success(&room, &format!("Removed {name} from {room}"))
}
