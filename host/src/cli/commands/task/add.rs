//! `task add`.

use anyhow::Result;

use crate::cli::context::Settings;
use crate::cli::output::Format;
use crate::types::NewTask;

#[derive(clap::Args)]
pub struct Args {
    room: String,
    id: String,
    text: String,
    #[command(flatten)]
    format: Format,
    /// A task that must be done first; repeatable, or comma-separated
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    needs: Vec<String>,
    /// A path that is claimed for whoever takes the task; repeatable
    #[arg(long = "path", visible_alias = "paths", value_name = "PATH")]
    paths: Vec<String>,
    /// The only agent who may take it
    #[arg(long = "for", value_name = "NAME")]
    assignee: Option<String>,
    /// Who must approve it
    #[arg(long, value_name = "NAME")]
    reviewer: Option<String>,
}

pub async fn run(settings: &Settings, args: Args) -> Result<()> {
    let rooms = settings.open().await?;
    let id = args.id;
    let task = NewTask {
        needs: Some(args.needs),
        paths: Some(args.paths),
        for_: args.assignee,
        reviewer: args.reviewer,
        ..NewTask::new(&id, &args.text)
    };
    let is_person = settings.agent().is_none();
    let result = rooms.add_tasks(&settings.acting_name()?, &args.room, &[task], is_person).await?;
    let summary = if result.added.is_empty() { format!("{id} was there already") } else { format!("Added {id}") };
    args.format.print(&result, || summary)
}
