//! The keeper: a process between a runner and its client. When either of them ends, the keeper ends every process
//! that the client has started.
//!
//! The runner writes an [`Order`] to the keeper's stdin, as one line of JSON. It then holds stdin open for as long as
//! it wants the turn to go on, so the keeper also notices when the runner is killed.
//!
//! If the keeper itself is killed, Windows ends all that the client has started, and Linux kills the client's process
//! group. What is left, which on macOS is the client too, is killed by the agent's next keeper before another turn.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, ExitCode, ExitStatus, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use sysinfo::Signal;

use super::{Process, become_keeper, command_for, termination, tether};
use crate::env::{self, NamedDuration};

/// The hidden subcommand of this program that runs a keeper.
pub const SUBCOMMAND: &str = "keep";
/// The keeper's exit status when it cannot start the client. Shells use the same.
pub const CANNOT_START: u8 = 127;

/// How long processes get to end after each signal. A person's stop must have taken effect within two seconds.
const GRACE: NamedDuration = NamedDuration::new("keeper-grace", Duration::from_secs(1));
const POLL_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Default, Deserialize, Serialize)]
pub struct Order {
    /// This is written to the client's stdin.
    pub prompt: String,
    /// The same for all the turns of one agent, and for no other agent's.
    pub mark: Option<String>,
    /// Whether the client's stdin stays open after the prompt, for the further lines that the runner writes. An empty
    /// line closes it.
    #[serde(default)]
    pub is_dialogue: bool,
}

impl Order {
    pub fn send(&self, keeper_input: &mut ChildStdin) -> Result<()> {
        let line = serde_json::to_string(self)? + "\n";
        // This fails only if the keeper has died, which its exit status then shows.
        let _ = keeper_input.write_all(line.as_bytes());
        Ok(())
    }
}

/// A command that runs `command` under a keeper. `own_program` is the path of this program.
pub fn command(own_program: &Path, command: &Command) -> Command {
    let mut keeper = Command::new(own_program);
    keeper.args([SUBCOMMAND, "--"]).arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => keeper.env(name, value),
            None => keeper.env_remove(name),
        };
    }
    if let Some(dir) = command.get_current_dir() {
        keeper.current_dir(dir).env("PWD", dir);
    }
    keeper
}

/// Runs the client's command, given word by word, and returns its exit status.
pub async fn keep(words: &[OsString]) -> Result<ExitCode> {
    become_keeper();
    let (program, arguments) = words.split_first().context("no program was given")?;
    let first_line = io::stdin().lines().next().context("no prompt was given")??;
    let Order { prompt, mark, is_dialogue } = serde_json::from_str(&first_line)?;
    kill_marked(mark.as_deref());

    let mut command = command_for(program, arguments)?;
    command.stdin(Stdio::piped());
    if let Some(mark) = &mark {
        command.env(env::TURN_MARK, mark);
    }
    let _tether = tether(&mut command)?;
    let mut client = match command.spawn() {
        Ok(client) => client,
        Err(error) => {
            eprintln!("cannot start {}: {error}. Install it, or put it on the PATH.", program.display());
            return Ok(CANNOT_START.into());
        }
    };
    let (client_input, queued) = mpsc::channel();
    if let Some(mut input) = client.stdin.take() {
        // A long text blocks until the client reads it, which it may never do.
        thread::spawn(move || [prompt].into_iter().chain(queued).try_for_each(|text| input.write_all(text.as_bytes())));
    }
    let client_id = client.id();
    let status = wait_for_client_or_runner(client, is_dialogue.then_some(client_input)).await?;
    end_descendants(client_id);
    if cfg!(not(target_os = "linux")) {
        // Elsewhere, a process whose parent has ended is no longer our descendant.
        kill_marked(mark.as_deref());
    }

    let Some(status) = status else { return Ok(ExitCode::FAILURE) };
    let Some(code) = status.code() else {
        eprintln!("{} ended with {status}", program.display());
        return Ok(ExitCode::FAILURE);
    };
    Ok(u8::try_from(code).map_or(ExitCode::FAILURE, ExitCode::from))
}

/// Gives the client's status, or `None` if the runner closes our stdin or we are told to end before that.
/// Meanwhile, what the runner writes goes to `client_input`, if there is one.
async fn wait_for_client_or_runner(
    mut client: Child,
    mut client_input: Option<Sender<String>>,
) -> Result<Option<ExitStatus>> {
    let (client_ended, first_to_end) = mpsc::channel();
    let runner_ended = client_ended.clone();
    thread::spawn(move || client_ended.send(client.wait().ok()));
    thread::spawn(move || {
        // An error means the same as the end of the input: the runner has gone.
        for line in io::stdin().lines().map_while(Result::ok) {
            if line.is_empty() {
                client_input = None;
            } else if let Some(input) = &client_input {
                // This fails only if the client has closed its stdin.
                let _ = input.send(line + "\n");
            }
        }
        runner_ended.send(None)
    });
    tokio::select! {
        status = tokio::task::spawn_blocking(move || first_to_end.recv()) => Ok(status?.ok().flatten()),
        _ = termination() => Ok(None),
    }
}

fn end_descendants(client_id: u32) {
    // The polite signal is sent only once, because a second one makes many programs skip their tidying up.
    if Process::signal_descendants(client_id, Some(Signal::Term)) > 0 {
        wait_until_none(|| Process::signal_descendants(client_id, None));
    }
    wait_until_none(|| Process::signal_descendants(client_id, Some(Signal::Kill)));
}

/// Kills whatever has this value of [`env::TURN_MARK`] in its environment. On Windows nothing outlives a keeper.
pub fn kill_marked(mark: Option<&str>) {
    if cfg!(unix)
        && let Some(mark) = mark
    {
        wait_until_none(|| Process::kill_marked(env::TURN_MARK, mark));
    }
}

/// Calls `count_processes` until it finds none, or the grace period is over.
fn wait_until_none(count_processes: impl Fn() -> usize) {
    let deadline = Instant::now() + GRACE.get();
    while count_processes() > 0 && Instant::now() < deadline {
        thread::sleep(POLL_INTERVAL);
    }
}
