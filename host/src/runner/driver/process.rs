//! A client that is running under its keeper, and the bytes that it prints.

use std::io::{ErrorKind, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::turn::TurnRequest;
use crate::clients::Launch;
use crate::platform::keeper::{self, Order};

const CHUNK_BYTES: usize = 64 << 10;
/// A client that prints faster than we read has to wait once this many chunks are queued.
const QUEUED_CHUNKS: usize = 4;
/// The keeper needs two seconds at most to end a client. After this long the pipes are given up, even if a process that
/// is beyond its reach still holds them.
const LONGEST_ENDING: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub enum Stream {
    Stdout,
    Stderr,
}

pub enum Heard {
    Bytes(Stream, Vec<u8>),
    Nothing,
    End,
}

pub struct ClientProcess {
    keeper: Child,
    /// The keeper ends the client when this pipe closes, so it is held for as long as the turn is wanted.
    keeper_input: Option<ChildStdin>,
    chunks: Receiver<(Stream, Vec<u8>)>,
    ending_since: Option<Instant>,
}

impl ClientProcess {
    /// Without a `prompt`, the client's stdin stays open for [`Self::write`].
    pub fn start(mut client: Command, launch: &Launch, turn: &TurnRequest, prompt: Option<&str>) -> Result<Self> {
        for (name, value) in turn.environment {
            match value {
                _ if client.get_envs().any(|(own, _)| own == name) => continue,
                Some(value) => client.env(name, value),
                None => client.env_remove(name),
            };
        }
        client.envs(turn.variables.iter().cloned()).current_dir(turn.working_dir);
        let order = Order {
            prompt: prompt.unwrap_or_default().into(),
            // Only one runner at a time has this directory, so it tells the agent's processes from all others.
            mark: Some(turn.scratch_dir.to_string_lossy().into()),
            is_dialogue: prompt.is_none(),
        };
        Self::spawn(&mut keeper::command(launch.program.as_ref(), &client), &order)
            .with_context(|| format!("cannot start {} in {}", launch.program, turn.working_dir.display()))
    }

    fn spawn(keeper: &mut Command, order: &Order) -> Result<Self> {
        let mut keeper = keeper.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (sender, chunks) = mpsc::sync_channel(QUEUED_CHUNKS);
        // Both are read at the same time, since a client would block on whichever pipe was not being read.
        forward(keeper.stdout.take().context("the keeper has no stdout")?, Stream::Stdout, sender.clone());
        forward(keeper.stderr.take().context("the keeper has no stderr")?, Stream::Stderr, sender);
        let mut input = keeper.stdin.take().context("the keeper has no stdin")?;
        order.send(&mut input)?;
        Ok(Self { keeper, keeper_input: Some(input), chunks, ending_since: None })
    }

    pub fn write(&mut self, lines: &str) {
        if let Some(input) = &mut self.keeper_input {
            // This fails only if the keeper has ended, which `listen` then notices.
            let _ = input.write_all(lines.as_bytes());
        }
    }

    pub fn listen(&mut self, patience: Duration) -> Result<Heard> {
        if self.ending_since.is_none() && self.keeper.try_wait()?.is_some() {
            self.end();
        }
        if self.ending_since.is_some_and(|since| since.elapsed() > LONGEST_ENDING) {
            self.keeper.kill()?;
            return Ok(Heard::End);
        }
        Ok(match self.chunks.recv_timeout(patience) {
            Ok((stream, bytes)) => Heard::Bytes(stream, bytes),
            Err(RecvTimeoutError::Timeout) => Heard::Nothing,
            Err(RecvTimeoutError::Disconnected) => Heard::End,
        })
    }

    /// Has the keeper end the client and all that it has started. What they print meanwhile is still heard.
    pub fn end(&mut self) {
        self.keeper_input = None;
        self.ending_since.get_or_insert_with(Instant::now);
    }

    pub fn is_ending(&self) -> bool {
        self.ending_since.is_some()
    }

    pub fn exit_code(mut self) -> Result<Option<i32>> {
        Ok(self.keeper.wait()?.code())
    }
}

fn forward(mut pipe: impl Read + Send + 'static, stream: Stream, chunks: SyncSender<(Stream, Vec<u8>)>) {
    thread::spawn(move || {
        let mut buffer = vec![0; CHUNK_BYTES];
        loop {
            match pipe.read(&mut buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => return,
                Ok(length) => {
                    if chunks.send((stream, buffer[..length].to_vec())).is_err() {
                        return;
                    }
                }
            }
        }
    });
}
