//! `board`: an overview for the person in charge.

use anyhow::Result;

use crate::cli::context::Settings;
use crate::cli::output::{self, Format};
use crate::types::{Board, BoardItem};

#[derive(clap::Args)]
pub struct Args {
    room: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(settings: &Settings, Args { room, format }: Args) -> Result<()> {
    let rooms = settings.open().await?;
    // The board is of use even to someone whose name is unknown.
    let viewer = settings.acting_name().ok();
    let board = rooms.get_board(room.as_deref(), viewer.as_deref()).await?;
    format.print(&board, || render(&board))
}

fn render(board: &Board) -> String {
    let sections = [
        section("Needs you", &board.needs_you),
        section("Stuck", &board.stuck),
        section("Working", &board.working),
        section("Done", &board.done),
    ];
    sections.join("\n\n")
}

fn section(title: &str, items: &[BoardItem]) -> String {
    if items.is_empty() {
        return format!("{title}: nothing");
    }
    format!("{title}:\n{}", output::table(["ROOM", "ID", "AGENT", "WHAT"], items.iter().map(row)))
}

fn row(item: &BoardItem) -> [String; 4] {
    let id = match (&item.id, item.seq) {
        (Some(task_id), _) => task_id.clone(),
        (None, Some(seq)) => format!("#{seq}"),
        (None, None) => String::new(),
    };
    [item.room_name.clone(), id, item.agent_name.clone().unwrap_or_default(), item.text.clone()]
}
