//! `team`: the commands for a whole team, which `agent-rooms.toml` describes.

mod clean;
mod init;
mod report;
mod run;

use std::process::ExitCode;

use anyhow::Result;

use crate::cli::context::Settings;
use crate::cli::output::Format;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write agent-rooms.toml from the installed clients and the project's manifest, and give the repository its rooms
    Init,
    /// Run the agents and the merge queue until the job has ended; exit with 0 only if all of it has landed
    Run(run::Args),
    /// Say what has become of each task of the last job, in Markdown for a pull request
    Report(Format),
    /// Remove the worktrees, after saving what is unfinished
    Clean,
}

pub async fn run(settings: &Settings, command: Command) -> Result<ExitCode> {
    match command {
        Command::Init => init::run(settings).await,
        Command::Report(format) => report::run(settings, format).await.map(|()| ExitCode::SUCCESS),
        // These futures are large, and every other command would carry them on its stack.
        Command::Clean => Box::pin(clean::run()).await,
        Command::Run(args) => Box::pin(run::run(settings, args)).await,
    }
}
