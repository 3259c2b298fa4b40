//! `pin`: pins a message.

use anyhow::Result;

use crate::cli::context::Settings;
use crate::cli::output::Format;

#[derive(clap::Args)]
pub struct Args {
    room: String,
    /// The message's seq or id
    seq: String,
    #[command(flatten)]
    format: Format,
}

pub async fn run(settings: &Settings, Args { room, seq, format }: Args) -> Result<()> {
    let rooms = settings.open().await?;
    rooms.pin_message(&room, &settings.acting_name()?, &seq).await?;
    format.print_success(&room, &format!("Pinned {seq}"))
}
