//! The hook that holds Copilot to the words of `--allow`. Only `run` registers it.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;

use crate::clients::Narrowing;

pub const NAME: &str = Narrowing::SUBCOMMAND;

#[derive(clap::Args)]
pub struct Args {
    rules: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    if let Some(refusal) = Narrowing::answer(&args.rules, io::stdin().lock()) {
        writeln!(io::stdout(), "{refusal}")?;
    }
    Ok(())
}
