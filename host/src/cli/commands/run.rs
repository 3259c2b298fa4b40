//! `run`: runs an agent without a terminal.

use std::ffi::OsString;

use anyhow::{Context, Result};

use crate::cli::context::{Settings, launch};
use crate::cli::output::{self, escape};
use crate::clients::Client;
use crate::minor_failures::tolerate;
use crate::runner::{self, Job};
use crate::setup::Launch;

#[derive(clap::Args)]
pub struct Args {
    client: Client,
    /// The room whose tasks the agent takes; its mail comes from all its rooms
    #[arg(long)]
    room: String,
    /// Give the agent a git worktree beside the project, on the branch agent/NAME
    #[arg(long)]
    worktree: bool,
    /// Stop after this many turns
    #[arg(long, value_name = "N")]
    max_turns: Option<u32>,
    /// Stop once the room has tasks and all of them have ended
    #[arg(long)]
    until_done: bool,
    /// Take no tasks, and start turns only for mail, as a team's lead would
    #[arg(long)]
    no_tasks: bool,
    /// Refuse an edit to a path that another agent holds
    #[arg(long)]
    guard: bool,
    /// Start a first turn at once, with this prompt; without one, wait for mail or a task
    prompt: Option<String>,
    /// Arguments for the client, such as its model and its permissions
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

pub async fn run(settings: &Settings, args: Args) -> Result<()> {
    let agent = settings.agent().context("run needs a name for the agent: give --agent NAME")?;
    let mut launch = Launch { guards: args.guard, ..launch::for_child_process(settings)? };
    // The flags leave out a name that came from the environment, but the client must have it.
    if !launch.flags.iter().any(|flag| flag == "--agent") {
        launch.flags.extend(["--agent".into(), agent.clone()]);
    }
    let job = Job {
        client: args.client,
        agent,
        room: args.room,
        launch,
        database_password: database_password(settings)?,
        has_worktree: args.worktree,
        takes_tasks: !args.no_tasks,
        until_done: args.until_done,
        max_turns: args.max_turns,
        prompt: args.prompt.filter(|prompt| !prompt.trim().is_empty()),
        arguments: args.arguments,
        print: print_with_time,
    };
    let rooms = settings.open_without_progress().await?;
    runner::run(&rooms, &settings.data_dir()?.path, &job).await
}

fn database_password(settings: &Settings) -> Result<Option<String>> {
    let Some(url) = settings.database()? else { return Ok(None) };
    Ok(url.config.get_password().map(|password| String::from_utf8_lossy(password).into()))
}

/// The agent goes on working even if nobody reads these lines.
fn print_with_time(line: &str) {
    let time = jiff::Zoned::now().strftime("%H:%M:%S");
    tolerate("print what an agent is doing", output::print(&format!("{time} {}", escape::line(line))));
}
