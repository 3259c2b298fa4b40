//! The command line.

mod args;
#[path = "commands/setup.rs"]
mod clients;
mod commands;
#[path = "commands/copy.rs"]
mod copy;
#[path = "commands/doctor/mod.rs"]
mod doctor;
#[path = "commands/board.rs"]
mod oversight;
mod program;
#[path = "commands/run.rs"]
mod run;
#[path = "commands/serve.rs"]
mod serve;
#[path = "context/settings.rs"]
mod settings;
#[path = "output/mod.rs"]
mod show;
#[path = "context/repository.rs"]
mod space;
#[path = "commands/tail.rs"]
mod tail;
#[path = "commands/task/mod.rs"]
mod tasks;
#[path = "commands/export.rs"]
mod transfer;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use crate::backend::postgres::background;
use crate::platform;
use args::Cli;

pub fn main() -> ExitCode {
    platform::prepare_process();
    // Client configurations spell "unset" so.
    for (name, _) in std::env::vars_os()
        .filter(|(name, value)| value.is_empty() && name.to_string_lossy().starts_with("AGENT_COMM_"))
    {
        // SAFETY: no other thread has been started.
        unsafe { std::env::remove_var(name) };
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && clients::is_hook_call() => {
            return clients::excuse(&anyhow::anyhow!("{error}"));
        }
        Err(error) => error.exit(),
    };
    let result = tokio::runtime::Builder::new_current_thread().enable_all().build().map(|runtime| {
        let result = runtime.block_on(commands::run(cli));
        runtime.block_on(background::settle());
        // A read of the terminal cannot be interrupted, and must not keep the process alive.
        runtime.shutdown_background();
        result
    });
    show::progress("");
    result.unwrap_or_else(|error| Err(error.into())).unwrap_or_else(|error| {
        if error.downcast_ref::<io::Error>().is_some_and(|io| io.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        eprintln!("{}", show::block(&format!("{error:#}"), ""));
        ExitCode::FAILURE
    })
}
