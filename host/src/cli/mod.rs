//! The command line. Each command has a file in `commands`, and what they share is in `context`, `input` and `output`.

mod commands;
mod context;
mod input;
mod output;

use std::io;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::Parser;

use crate::backend::postgres::background;
use crate::{env, platform};
use commands::{Cli, hook};

pub fn main() -> ExitCode {
    platform::prepare_process();
    // SAFETY: no other thread has been started.
    unsafe { unset_empty_variables() };
    match hook::Alone::from_command_line() {
        Some(hook) => run_to_completion(hook.run()).unwrap_or_else(|error| hook::report_and_exit_zero(&error)),
        None => run_any_command(),
    }
}

/// A hook is not to pay for this function's large stack frame.
#[inline(never)]
fn run_any_command() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && hook::is_being_called() => {
            return hook::report_and_exit_zero(&anyhow!("{error}"));
        }
        Err(error) => error.exit(),
    };
    let outcome = run_to_completion(commands::run(cli)).flatten();
    output::clear_progress();
    match outcome {
        Ok(status) => status,
        // The reader of our output has all that it wants, as with `| head`.
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{}", output::escape::block(&format!("{error:#}"), ""));
            ExitCode::FAILURE
        }
    }
}

/// A client's configuration cannot unset a variable, so it gives it an empty value instead.
///
/// # Safety
///
/// No other thread may be running.
unsafe fn unset_empty_variables() {
    for (name, value) in std::env::vars_os() {
        if value.is_empty() && name.to_string_lossy().starts_with(env::PREFIX) {
            // SAFETY: the caller promises that no other thread reads the environment.
            unsafe { std::env::remove_var(name) };
        }
    }
}

fn run_to_completion<T>(work: impl Future<Output = T>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    runtime.block_on(background::settle());
    // A read of the terminal cannot be interrupted, and must not keep the process alive.
    runtime.shutdown_background();
    Ok(outcome)
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
