//! `task show`.

use anyhow::Result;

use super::render;
use crate::cli::context::Settings;
use crate::cli::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    room: String,
    id: String,
    #[command(flatten)]
    format: Format,
}

pub async fn run(settings: &Settings, Args { room, id, format }: Args) -> Result<()> {
    let rooms = settings.open().await?;
    let list = rooms.list_tasks(&room, Some(&id), None, None).await?;
    output::warn_if_any(list.warning.as_deref());
    format.print(&list, || list.tasks.iter().map(|task| render::details(task, &task.notes)).collect())
}
