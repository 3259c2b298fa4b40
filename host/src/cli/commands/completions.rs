//! `completions`: prints a shell's completion script.

use std::io::{self, Write};

use anyhow::Result;

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(mut cli: clap::Command, args: Args) -> Result<()> {
    // The generator panics if a write fails, so it gets a buffer and not stdout.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, env!("CARGO_PKG_NAME"), &mut script);
    Ok(io::stdout().write_all(&script)?)
}
