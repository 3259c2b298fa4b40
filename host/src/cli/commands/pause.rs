//! `pause`: stops a room's agents, now or whenever they make no progress.

use anyhow::Result;

use crate::cli::context::Settings;
use crate::cli::output::Format;

#[derive(clap::Args)]
pub struct Args {
    room: String,
    #[command(flatten)]
    format: Format,
    /// What to tell the agents
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// Do not pause now, but whenever agents send N messages in a row with no progress; 0 turns that off
    #[arg(long, value_name = "N", conflicts_with = "note")]
    after: Option<u32>,
}

pub async fn run(settings: &Settings, Args { room, format, note, after }: Args) -> Result<()> {
    let rooms = settings.open().await?;
    rooms.pause_room(&room, &settings.acting_name()?, note.as_deref(), after).await?;
    let summary = match after {
        None => format!("Paused {room}"),
        Some(0) => format!("{room} no longer pauses by itself"),
        Some(count) => format!("{room} pauses after {count} messages in a row with no progress"),
    };
    format.print_success(&room, &summary)
}
