//! `task list`.

use anyhow::Result;

use crate::cli::context::Settings;
use crate::cli::output::{self, Format};
use crate::types::{Task, TaskList, TaskState};

#[derive(clap::Args)]
pub struct Args {
    room: String,
    /// Only tasks in this state
    #[arg(long)]
    state: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(settings: &Settings, Args { room, state, format }: Args) -> Result<()> {
    let rooms = settings.open().await?;
    let state = state.map(|word| TaskState::parse("state", &word)).transpose()?;
    let mut list = rooms.list_tasks(&room, None, state, None).await?;
    while list.has_more {
        let offset = list.tasks.len() as u32;
        let next_page = rooms.list_tasks(&room, None, state, Some(offset)).await?;
        list.tasks.extend(next_page.tasks);
        list = TaskList { tasks: list.tasks, ..next_page };
    }
    output::warn_if_any(list.warning.as_deref());
    format.print(&list, || render(&list.tasks))
}

fn render(tasks: &[Task]) -> String {
    if tasks.is_empty() {
        return "No tasks.".into();
    }
    output::table(["ID", "STATE", "AGENT", "NEEDS", "TEXT"], tasks.iter().map(row))
}

fn row(task: &Task) -> [String; 5] {
    let agent = match (&task.held_by, &task.for_) {
        (Some(holder), _) => holder.clone(),
        (None, Some(assignee)) => format!("for {assignee}"),
        (None, None) => String::new(),
    };
    let needs = task.needs.join(", ");
    [task.id.clone(), task.state.to_string(), agent, needs, task.text.clone()]
}
