//! A process between `run` and its client, which ends all that the client has started when either of them ends.
//!
//! Its stdin has the prompt, as one line of JSON, and then stays open for as long as `run` lives and wants the turn.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use sysinfo::Signal;

use crate::platform::{self, Process};

pub const SUBCOMMAND: &str = "keep";
/// As a shell has it.
pub const CANNOT_START: u8 = 127;
const GRACE: Duration = Duration::from_secs(2);
const LOOK_EVERY: Duration = Duration::from_millis(20);

pub async fn keep(words: &[OsString]) -> Result<ExitCode> {
    platform::become_keeper();
    let (program, arguments) = words.split_first().context("no program was given")?;
    let prompt: String = serde_json::from_str(&io::stdin().lines().next().context("no prompt was given")??)?;
    let mut client = match Command::new(program).args(arguments).stdin(Stdio::piped()).spawn() {
        Ok(client) => client,
        Err(error) => {
            eprintln!("cannot start {}: {error}. Install it, or put it on the PATH.", program.display());
            return Ok(CANNOT_START.into());
        }
    };
    let (input, (ends, end)) = (client.stdin.take(), mpsc::channel());
    thread::spawn(move || input.map(|mut input| input.write_all(prompt.as_bytes())));
    let run_ends = ends.clone();
    thread::spawn(move || (io::copy(&mut io::stdin(), &mut io::sink()), run_ends.send(None)));
    thread::spawn(move || ends.send(client.wait().ok()));
    let status = tokio::select! {
        status = tokio::task::spawn_blocking(move || end.recv()) => status?.ok().flatten(),
        _ = platform::termination() => None,
    };
    for signal in [Signal::Term, Signal::Kill] {
        // Only the force is repeated, because a second request makes many programs skip their tidying up.
        let (give_up, mut signal) = (Instant::now() + GRACE, Some(signal));
        while Process::signal_descendants(signal) > 0 && Instant::now() < give_up {
            signal.take_if(|signal| *signal == Signal::Term);
            thread::sleep(LOOK_EVERY);
        }
    }
    if let Some(status) = status.filter(|status| status.code().is_none()) {
        eprintln!("{} ended with {status}", program.display());
    }
    Ok(status.and_then(|status| u8::try_from(status.code()?).ok()).map_or(ExitCode::FAILURE, Into::into))
}
