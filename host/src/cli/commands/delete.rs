//! `delete`: removes a room.

use anyhow::Result;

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
    if confirm {
        RunFiles::erase_before_deleting(&settings.data_dir()?.path, &rooms, &room).await?;
    }
    rooms.delete_room(&room, confirm).await?;
    format.print_success(&room, &format!("Deleted {room}"))
}
