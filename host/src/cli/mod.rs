//! The command line.

mod args;
mod commands;
mod show;
mod tail;
mod transfer;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use crate::platform;
use args::Cli;

pub fn main() -> ExitCode {
    platform::prepare_process();
    let cli = Cli::parse();
    let result = tokio::runtime::Builder::new_current_thread().enable_all().build().map(|runtime| {
        let result = runtime.block_on(commands::run(cli));
        // A read of the terminal cannot be interrupted, and must not keep the process alive.
        runtime.shutdown_background();
        result
    });
    show::progress("");
    match result.unwrap_or_else(|error| Err(error.into())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(|io| io.kind() == io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{}", show::block(&format!("{error:#}"), ""));
            ExitCode::FAILURE
        }
    }
}
