//! The hidden command that `run` puts between itself and a client, so that no process of a turn outlives it.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;

use crate::platform::keeper;

pub const NAME: &str = keeper::SUBCOMMAND;

#[derive(clap::Args)]
pub struct Args {
    /// The client's program and its arguments
    #[arg(last = true)]
    words: Vec<OsString>,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    keeper::keep(&args.words).await
}
