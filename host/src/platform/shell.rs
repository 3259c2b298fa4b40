//! Running the user's own commands, such as a set-up or a commit hook. They may hang, print without end, or leave a
//! server behind, so they run under a [`keeper`], with no terminal.

use std::io::{self, PipeReader, Read};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::keeper::{self, Order};

/// How much of the end of a command's output is kept.
const TAIL_BYTES: usize = 3000;
/// Where a keeper cannot find every process, one that has got away may hold the output open. It is not waited for.
const LAST_OUTPUT: Duration = Duration::from_secs(2);

/// Is given a command's stdout and stderr as they come. The command waits for it.
pub type Listener = Box<dyn Fn(&[u8]) + Send>;

pub struct Finished {
    /// `None` if the command was ended at its time limit.
    pub status: Option<ExitStatus>,
    /// The end of stdout and stderr together, without escape sequences.
    pub tail: String,
    limit: Duration,
}

impl Finished {
    pub fn is_success(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }

    /// Words that follow the name of a command that has failed.
    pub fn ending(&self) -> String {
        match self.status {
            Some(status) => format!("failed ({status})"),
            None => format!("was ended after {:#}", jiff::SignedDuration::from_secs(self.limit.as_secs() as i64)),
        }
    }

    /// Like [`Finished::ending`], with the end of the output.
    pub fn failure(&self) -> String {
        let ending = self.ending();
        if self.tail.is_empty() { ending } else { format!("{ending}. Its output ends:\n{}", self.tail) }
    }
}

/// A command that gives `line` to the system's shell. It is for [`run`], whose keeper quotes the line for `cmd`.
pub fn command(line: &str) -> Command {
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut command = Command::new(shell);
    // The shell would otherwise go by the last of several lines alone, and a check could pass with failing tests.
    if cfg!(unix) && line.trim().contains('\n') {
        command.arg("-e");
    }
    command.args([flag, line]);
    command
}

/// Returns once the command, and everything that it started, has ended. Being stopped is an error.
/// `own_program` is the path of this program, which serves as the keeper. `input` goes to the command's stdin.
pub async fn run(
    own_program: &Path,
    command: Command,
    input: String,
    listener: Option<Listener>,
    limit: Duration,
    stop: &CancellationToken,
) -> Result<Finished> {
    let (output, output_end) = io::pipe()?;
    let mut keeper = keeper::command(own_program, &command)
        .stdin(Stdio::piped())
        .stdout(output_end.try_clone()?)
        .stderr(output_end)
        .spawn()
        .with_context(|| format!("cannot start {}", own_program.display()))?;
    // The keeper ends the command when this pipe closes, as it also does if we are killed.
    let mut lifeline = keeper.stdin.take().context("the keeper has no stdin")?;
    Order { prompt: input, ..Order::default() }.send(&mut lifeline)?;

    let tail = Arc::new(Mutex::new(Vec::new()));
    let (reading, all_read) = oneshot::channel::<()>();
    std::thread::spawn({
        let tail = tail.clone();
        move || {
            read_tail(output, &tail, listener);
            drop(reading);
        }
    });

    let mut exit = tokio::task::spawn_blocking(move || keeper.wait());
    let in_time = stop.run_until_cancelled(tokio::time::timeout(limit, &mut exit)).await;
    drop(lifeline);
    let status = match in_time {
        Some(Ok(status)) => Some(status??),
        Some(Err(_)) => exit.await?.map(|_| None)?,
        None => {
            exit.await??;
            bail!("{} was stopped", command.get_program().display())
        }
    };
    let _ = tokio::time::timeout(LAST_OUTPUT, all_read).await;
    let tail = tail.lock().map(|tail| String::from_utf8_lossy(&tail).into_owned()).unwrap_or_default();
    Ok(Finished { status, tail: anstream::adapter::strip_str(tail.trim()).to_string(), limit })
}

fn read_tail(mut output: PipeReader, tail: &Mutex<Vec<u8>>, listener: Option<Listener>) {
    let mut chunk = [0; 16 << 10];
    while let Ok(count @ 1..) = output.read(&mut chunk)
        && let Ok(mut tail) = tail.lock()
    {
        if let Some(listener) = &listener {
            listener(&chunk[..count]);
        }
        tail.extend(&chunk[..count]);
        let excess = tail.len().saturating_sub(TAIL_BYTES);
        tail.drain(..excess);
    }
}
