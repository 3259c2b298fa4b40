//! `run`. The doc comments are the help text.

use std::ffi::OsString;

use anyhow::{Context, Result};
use clap::Args;

use super::settings::Settings;
use super::{clients, show};
use crate::clients::Client;
use crate::clients::run::{self, Job};
use crate::clients::setup::Launch;

#[derive(Args)]
pub struct Run {
    client: Client,
    /// The room whose tasks it takes; mail comes from all its rooms
    #[arg(long)]
    room: String,
    /// Give it a git worktree beside the project, on the branch agent/NAME
    #[arg(long)]
    worktree: bool,
    /// End after this many turns
    #[arg(long, value_name = "N")]
    max_turns: Option<u32>,
    /// End when the room has tasks, and all have ended
    #[arg(long)]
    until_done: bool,
    /// Start turns for mail only, as for a lead
    #[arg(long)]
    no_tasks: bool,
    /// Refuse an edit to a path that another agent holds
    #[arg(long)]
    guard: bool,
    /// For a first turn at once; without it, the first turn waits for mail or a task
    prompt: Option<String>,
    /// For the client, such as its model and what it may do unasked
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

pub async fn run(settings: &Settings, run: Run) -> Result<()> {
    let agent = settings.caller().pinned.context("run needs a name for the agent: give --agent NAME")?;
    let mut launch = Launch { guards: run.guard, ..clients::launch(settings)? };
    if !launch.flags.iter().any(|flag| flag == "--agent") {
        launch.flags.extend(["--agent".into(), agent.clone()]);
    }
    let password =
        settings.database()?.and_then(|url| url.config.get_password().map(|it| String::from_utf8_lossy(it).into()));
    let job = Job {
        client: run.client,
        agent,
        room: run.room,
        launch,
        database_password: password,
        has_worktree: run.worktree,
        takes_tasks: !run.no_tasks,
        until_done: run.until_done,
        max_turns: run.max_turns,
        prompt: run.prompt.filter(|prompt| !prompt.trim().is_empty()),
        arguments: run.arguments,
        print: |line| drop(show::print(&format!("{} {}", jiff::Zoned::now().strftime("%H:%M:%S"), show::line(line)))),
    };
    run::run(&settings.open(None).await?, &settings.data_dir()?, &job).await
}
