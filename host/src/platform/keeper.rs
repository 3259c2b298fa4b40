//! The keeper: a process between a runner and its client. When either of them ends, the keeper ends every process
//! that the client has started.
//!
//! The runner writes the prompt to the keeper's stdin, as one line of JSON. It then holds stdin open for as long as
//! it wants the turn to go on, so the keeper also notices when the runner is killed.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::{Child, Command, ExitCode, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use sysinfo::Signal;

use super::{Process, become_keeper, termination};
use crate::env::NamedDuration;

/// The hidden subcommand of this program that runs a keeper.
pub const SUBCOMMAND: &str = "keep";
/// The keeper's exit status when it cannot start the client. Shells use the same.
pub const CANNOT_START: u8 = 127;

/// How long processes get to end after each signal.
const GRACE: NamedDuration = NamedDuration::new("keeper-grace", Duration::from_secs(2));
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Runs the client's command, given word by word, and returns its exit status.
pub async fn keep(words: &[OsString]) -> Result<ExitCode> {
    become_keeper();
    let (program, arguments) = words.split_first().context("no program was given")?;
    let first_line = io::stdin().lines().next().context("no prompt was given")??;
    let prompt: String = serde_json::from_str(&first_line)?;
    let mut client = match Command::new(program).args(arguments).stdin(Stdio::piped()).spawn() {
        Ok(client) => client,
        Err(error) => {
            eprintln!("cannot start {}: {error}. Install it, or put it on the PATH.", program.display());
            return Ok(CANNOT_START.into());
        }
    };
    if let Some(mut input) = client.stdin.take() {
        // A long prompt blocks until the client reads it, which it may never do.
        thread::spawn(move || input.write_all(prompt.as_bytes()));
    }
    let status = wait_for_client_or_runner(client).await?;
    end_descendants();

    let Some(status) = status else { return Ok(ExitCode::FAILURE) };
    let Some(code) = status.code() else {
        eprintln!("{} ended with {status}", program.display());
        return Ok(ExitCode::FAILURE);
    };
    Ok(u8::try_from(code).map_or(ExitCode::FAILURE, ExitCode::from))
}

/// Gives the client's status, or `None` if the runner closes our stdin or we are told to end before that.
async fn wait_for_client_or_runner(mut client: Child) -> Result<Option<ExitStatus>> {
    let (client_ended, first_to_end) = mpsc::channel();
    let runner_ended = client_ended.clone();
    thread::spawn(move || client_ended.send(client.wait().ok()));
    thread::spawn(move || {
        // An error means the same as the end of the input: the runner has gone.
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        runner_ended.send(None)
    });
    tokio::select! {
        status = tokio::task::spawn_blocking(move || first_to_end.recv()) => Ok(status?.ok().flatten()),
        _ = termination() => Ok(None),
    }
}

fn end_descendants() {
    // The polite signal is sent only once, because a second one makes many programs skip their tidying up.
    if Process::signal_descendants(Some(Signal::Term)) > 0 {
        wait_for_descendants(None);
    }
    wait_for_descendants(Some(Signal::Kill));
}

/// Waits until none is left or the grace period is over, and sends `signal` to those that it finds at each look.
fn wait_for_descendants(signal: Option<Signal>) {
    let deadline = Instant::now() + GRACE.get();
    while Process::signal_descendants(signal) > 0 && Instant::now() < deadline {
        thread::sleep(POLL_INTERVAL);
    }
}
