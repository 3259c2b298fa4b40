//! `task`: adds, lists and changes a room's tasks.

mod add;
mod list;
mod render;
mod show;
mod take;
mod update;

use anyhow::Result;
use clap::Subcommand;

use crate::cli::context::Settings;
use crate::types::TaskState;

/// Without an agent name, these act as a person under your login name.
#[derive(Subcommand)]
pub enum Command {
    /// Add a task
    Add(add::Args),
    /// List a room's tasks
    List(list::Args),
    /// Show one task with its notes
    Show(show::Args),
    /// Take the next task, or the one named
    Take(take::Args),
    /// Finish or hand in your task, or approve one in review
    Done(update::Args),
    /// Give up your task
    Fail(update::Args),
    /// Send a task in review back to its holder
    Reject(update::Args),
    /// Cancel a task
    Cancel(update::Args),
    /// Make a task ready again
    Reopen(update::Args),
    /// Add a note to a task, or change its text, paths, needs, agent or reviewer
    #[command(visible_alias = "note")]
    Update(update::Args),
}

pub async fn run(settings: &Settings, command: Command) -> Result<()> {
    match command {
        Command::Add(args) => add::run(settings, args).await,
        Command::List(args) => list::run(settings, args).await,
        Command::Show(args) => show::run(settings, args).await,
        Command::Take(args) => take::run(settings, args).await,
        Command::Done(args) => update::run(settings, args, Some(TaskState::Done)).await,
        Command::Fail(args) => update::run(settings, args, Some(TaskState::Failed)).await,
        Command::Reject(args) => update::run(settings, args, Some(TaskState::Working)).await,
        Command::Cancel(args) => update::run(settings, args, Some(TaskState::Cancelled)).await,
        Command::Reopen(args) => update::run(settings, args, Some(TaskState::Ready)).await,
        Command::Update(args) => update::run(settings, args, None).await,
    }
}
