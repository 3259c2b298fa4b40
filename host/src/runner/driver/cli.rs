//! The driver that starts a client's command line for each turn, under a keeper, and reads the JSON lines it prints.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use futures::future::BoxFuture;
use tokio::sync::mpsc::UnboundedSender;

use super::turn::{Driver, Outcome, ReportedUsage, TurnEvent, TurnRequest};
use crate::clients::Launch;
use crate::clients::headless::{ClientOptions, Headless, TurnSetup};
use crate::clients::output::TurnReport;
use crate::minor_failures::tolerate;
use crate::platform::keeper;
use crate::runner::job::Job;
use crate::types::Usage;

/// How much of the end of a client's stderr is kept, to tell why a turn failed.
const STDERR_TAIL_BYTES: usize = 4000;

pub struct CliDriver {
    headless: &'static dyn Headless,
    launch: Launch,
    options: ClientOptions,
}

/// What is known of a client once it has exited.
struct Exit {
    report: TurnReport,
    code: Option<i32>,
    stderr_tail: String,
}

impl Driver for CliDriver {
    fn run_turn<'a>(&'a self, turn: TurnRequest<'a>) -> BoxFuture<'a, Result<Outcome>> {
        Box::pin(self.run(turn))
    }
}

impl CliDriver {
    /// Fails if the job's client cannot do what the job asks.
    pub fn new(job: &Job) -> Result<Self> {
        let name = job.client.name;
        let headless = job.client.headless.with_context(|| format!("{name} cannot be run without a terminal"))?;
        ensure!(
            headless.has_hooks() || !job.launch.guards,
            "{name} runs only hooks that you have trusted. Instead of --guard here, run agent-rooms setup {name} \
             --guard, and trust them."
        );
        headless.check(&job.options)?;
        Ok(Self { headless, launch: job.launch.clone(), options: job.options.clone() })
    }

    async fn run(&self, turn: TurnRequest<'_>) -> Result<Outcome> {
        let mut session = turn.session.map(String::from);
        if session.is_none() && self.headless.needs_session_id() {
            let id = uuid::Uuid::new_v4().to_string();
            let _ = turn.events.send(TurnEvent::Session(id.clone()));
            session = Some(id);
        }
        let mut keeper = self.start_keeper(&turn, session.as_deref())?;
        // The keeper ends the client when this pipe closes, so it is held for as long as the turn is wanted.
        let mut keeper_input = keeper.stdin.take().context("the keeper has no stdin")?;
        let prompt_line = format!("{}\n", serde_json::Value::from(turn.prompt));
        // This fails only if the keeper has died, which its exit status then shows.
        let _ = keeper_input.write_all(prompt_line.as_bytes());

        let headless = self.headless;
        let log = turn.log;
        let events = turn.events.clone();
        let mut reader = tokio::task::spawn_blocking(move || read_until_exit(headless, keeper, &log, &events));
        let mut exit = match turn.stop.run_until_cancelled(&mut reader).await {
            Some(exit) => exit??,
            None => {
                drop(keeper_input);
                reader.await??
            }
        };

        headless.output_format().read_files(turn.scratch_dir, &mut exit.report);
        if let Some(tokens) = exit.report.tokens {
            let is_total = exit.report.counts_whole_session;
            let used = Usage { input_tokens: tokens.input, output_tokens: tokens.output, micro_dollars: None };
            let usage = if is_total { ReportedUsage::WholeSession(used) } else { ReportedUsage::Turn(used) };
            let _ = turn.events.send(TurnEvent::Usage(usage));
        }
        Ok(match exit.failure() {
            None => Outcome::Done,
            Some(_) if turn.stop.is_cancelled() => Outcome::Stopped,
            Some(reason) => self.classify_failure(&exit, reason, turn.session.is_some()),
        })
    }

    fn start_keeper(&self, turn: &TurnRequest, session: Option<&str>) -> Result<Child> {
        let client = self.headless.command(&TurnSetup {
            launch: &self.launch,
            variables: turn.variables,
            scratch_dir: turn.scratch_dir,
            working_dir: turn.working_dir,
            session,
            options: &self.options,
        })?;
        let mut keeper = Command::new(&self.launch.program);
        keeper.args([keeper::SUBCOMMAND, "--"]).arg(client.get_program()).args(client.get_args());
        for (name, value) in turn.environment {
            match value {
                Some(value) => keeper.env(name, value),
                None => keeper.env_remove(name),
            };
        }
        keeper.envs(client.get_envs().filter_map(|(name, value)| Some((name, value?))));
        keeper.envs(turn.variables.iter().cloned());
        keeper.current_dir(turn.working_dir).env("PWD", turn.working_dir);
        keeper.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        keeper
            .spawn()
            .with_context(|| format!("cannot start {} in {}", self.launch.program, turn.working_dir.display()))
    }

    /// Clients have no exit codes for these cases, so they are told apart by what the client has said.
    fn classify_failure(&self, exit: &Exit, reason: String, was_resumed: bool) -> Outcome {
        if let Some(request) = self.headless.output_format().trust_request()
            && exit.mentions(request.message)
        {
            Outcome::PersonNeeded { advice: format!("It will not run until you trust its folder. {}", request.remedy) }
        } else if exit.code == Some(keeper::CANNOT_START.into()) {
            Outcome::CannotStart { reason }
        } else if was_resumed
            && self.headless.output_format().lost_session_message().is_some_and(|text| exit.mentions(text))
        {
            Outcome::ConversationUnusable { reason }
        } else {
            Outcome::Failed { reason }
        }
    }
}

impl Exit {
    /// Why the turn failed, or `None` if it succeeded.
    fn failure(&self) -> Option<String> {
        if let Some(error) = &self.report.error {
            return Some(error.clone());
        }
        if self.code == Some(0) {
            // A client may exit with 0 although its model never had the prompt.
            return if self.report.has_answered { None } else { Some("the model did not answer".into()) };
        }
        match self.stderr_tail.lines().rev().find(|line| !line.trim().is_empty()) {
            Some(last_line) => Some(last_line.into()),
            None => Some(format!("it exited with {}", self.code.unwrap_or(-1))),
        }
    }

    fn mentions(&self, text: &str) -> bool {
        self.stderr_tail.contains(text) || self.report.error.as_ref().is_some_and(|error| error.contains(text))
    }
}

/// Reads stdout and stderr at the same time, since a client would block on whichever pipe was not being read.
fn read_until_exit(
    headless: &dyn Headless,
    mut keeper: Child,
    log: &File,
    events: &UnboundedSender<TurnEvent>,
) -> Result<Exit> {
    let stdout = keeper.stdout.take().context("the keeper has no stdout")?;
    let stderr = keeper.stderr.take().context("the keeper has no stderr")?;
    let mut report = TurnReport::default();
    let stderr_tail = std::thread::scope(|scope| {
        let stderr_reader = scope.spawn(|| read_tail(stderr, log));
        for line in logged_lines(stdout, log) {
            let had_session = report.session.is_some();
            headless.output_format().read_line(&serde_json::from_slice(&line).unwrap_or_default(), &mut report);
            if !had_session && let Some(id) = &report.session {
                let _ = events.send(TurnEvent::Session(id.clone()));
            }
        }
        stderr_reader.join().unwrap_or_default()
    });
    Ok(Exit { report, code: keeper.wait()?.code(), stderr_tail })
}

/// The end of a stream, without its colours.
fn read_tail(stream: impl Read, log: &File) -> String {
    let mut tail = Vec::new();
    for line in logged_lines(stream, log) {
        tail.extend(line);
        tail.drain(..tail.len().saturating_sub(STDERR_TAIL_BYTES));
    }
    anstream::adapter::strip_str(&String::from_utf8_lossy(&tail)).to_string()
}

/// The lines of a stream, each copied to the log as it is read. A full disk must not end a turn.
fn logged_lines(stream: impl Read, mut log: &File) -> impl Iterator<Item = Vec<u8>> {
    BufReader::new(stream).split(b'\n').map_while(Result::ok).map(move |mut line| {
        line.push(b'\n');
        tolerate("write an agent's log", log.write_all(&line));
        line
    })
}
