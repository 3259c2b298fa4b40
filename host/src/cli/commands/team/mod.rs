//! `team`: the commands for a whole team, which `agent-rooms.toml` describes.

mod run;

use std::process::ExitCode;

use anyhow::Result;

use crate::cli::context::Settings;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the agents and the merge queue until the job has ended; exit with 0 only if all of it has landed
    Run(run::Args),
}

pub async fn run(settings: &Settings, command: Command) -> Result<ExitCode> {
    match command {
        // Its future is large, and every other command would carry that on its stack.
        Command::Run(args) => Box::pin(run::run(settings, args)).await,
    }
}
