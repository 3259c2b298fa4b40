//! `status`: shows the size and health of rooms.

use anyhow::Result;

use crate::cli::context::Settings;
use crate::cli::output::{self, Format};
use crate::types::Status;

#[derive(clap::Args)]
pub struct Args {
    room: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(settings: &Settings, Args { room, format }: Args) -> Result<()> {
    let rooms = settings.open().await?;
    let status = rooms.get_status(room.as_deref()).await?;
    format.print(&status, || render(&status))
}

fn render(status: &Status) -> String {
    let rows = status.rooms.iter().map(|room| {
        let damage = match room.first_damaged_line {
            Some(first) => format!("{}, from line {first}", room.damaged_lines),
            None => "0".into(),
        };
        [
            room.name.clone(),
            room.online_users.to_string(),
            room.total_messages.to_string(),
            room.storage_size.to_string(),
            room.warning.clone().unwrap_or(damage),
        ]
    });
    let mut text = output::table(["ROOM", "ONLINE", "MESSAGES", "BYTES", "DAMAGED LINES"], rows);
    for room in &status.rooms {
        if let Some(clear) = &room.last_clear {
            let by = output::escape::line(clear.by.as_deref().unwrap_or("an unnamed caller"));
            let at = output::local_time(&clear.at);
            text += &format!("\n{}: {by} cleared {} message(s) at {at}", room.name, clear.count);
        }
    }
    text
}
