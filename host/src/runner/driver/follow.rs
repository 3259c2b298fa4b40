//! Following a client from its start to its end. This blocks, so it has a thread of its own.

use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use tokio::sync::mpsc::Sender;
use tokio_util::sync::CancellationToken;

use super::process::{ClientProcess, Heard, Stream};
use super::turn::{ReportedUsage, TurnEvent, TurnRequest};
use super::turn_log::TurnLog;
use super::watchdog::{Verdict, Watchdog};
use crate::clients::output::lines::{self, LineSplitter};
use crate::clients::output::{Cause, Observation, Reader, Trouble, TurnFacts, TurnReport};
use crate::types::RefusedTool;

/// How often a client that prints nothing is looked at.
const CHECK_INTERVAL: Duration = Duration::from_millis(100);
/// How long a client that can be asked to stop gets to do so. With the keeper's grace, this is under two seconds.
const TIME_TO_CANCEL: Duration = Duration::from_millis(600);
/// What the launcher of an npm package says while its files are being replaced.
const UPDATE_MESSAGES: [(&str, Cause); 2] =
    [("Error: Cannot find module", Cause::NotInstalled), ("Missing optional dependency", Cause::NotInstalled)];

type StartupMessages = &'static [(&'static str, Cause)];

pub struct Follower {
    /// The id of the new conversation, if we have chosen it.
    pub chosen_session: Option<String>,
    turn: TurnFacts,
    startup_messages: StartupMessages,
    /// What the agent has been given with `--allow`.
    allowed: Vec<String>,
    log: TurnLog,
    watchdog: Watchdog,
    stop: CancellationToken,
    events: Sender<TurnEvent>,
}

/// What is known of a client, in the end all that will be.
#[derive(Default)]
pub struct Findings {
    pub report: TurnReport,
    /// Why we have ended it, if we have.
    pub verdict: Option<Verdict>,
    pub exit_code: Option<i32>,
    /// What it has said on stderr of why it could not begin.
    pub startup_trouble: Option<Trouble>,
    pub last_stderr_line: Option<String>,
    has_reported_session: bool,
}

impl Follower {
    /// `started` is a time before the client's start.
    pub fn new(turn: TurnRequest, silence: Duration, started: Timestamp) -> Self {
        Self {
            chosen_session: None,
            turn: TurnFacts { started, scratch_dir: turn.scratch_dir.into(), is_resumed: turn.session.is_some() },
            startup_messages: &[],
            allowed: turn.allowed,
            log: TurnLog::new(turn.log),
            watchdog: Watchdog::new(silence, turn.check),
            stop: turn.stop.child_token(),
            events: turn.events,
        }
    }

    /// Follows the client on another thread. Dropping the future ends the client.
    pub async fn follow_aside(
        mut self,
        client: ClientProcess,
        reader: Box<dyn Reader>,
        startup_messages: StartupMessages,
    ) -> Result<Findings> {
        self.startup_messages = startup_messages;
        let _stop_if_dropped = self.stop.clone().drop_guard();
        tokio::task::spawn_blocking(move || self.follow(client, reader)).await?
    }

    fn follow(mut self, mut client: ClientProcess, mut reader: Box<dyn Reader>) -> Result<Findings> {
        let mut findings = Findings::default();
        findings.report.session = self.chosen_session.take();
        let mut splitters = [LineSplitter::default(), LineSplitter::default()];
        let mut end_at = None;
        loop {
            client.write(&reader.take_input());
            match client.listen(CHECK_INTERVAL)? {
                Heard::Bytes(stream, bytes) => {
                    for line in splitters[stream as usize].push(&bytes) {
                        self.read(stream, &line, reader.as_mut(), &mut findings);
                    }
                    self.log.flush();
                    self.watchdog.note_output(&findings.report);
                }
                Heard::Nothing => {}
                Heard::End => break,
            }
            if !client.is_ending()
                && end_at.is_none()
                && let Some(verdict) = self.watchdog.verdict(&findings.report, self.stop.is_cancelled())
            {
                findings.verdict = Some(verdict);
                reader.before_ending(&self.turn, &mut findings.report);
                end_at = Some(Instant::now() + if reader.ask_to_stop() { TIME_TO_CANCEL } else { Duration::ZERO });
            }
            if end_at.is_some_and(|time| Instant::now() >= time) {
                client.end();
            }
        }
        for stream in [Stream::Stdout, Stream::Stderr] {
            if let Some(line) = splitters[stream as usize].finish() {
                self.read(stream, &line, reader.as_mut(), &mut findings);
            }
        }
        findings.exit_code = client.exit_code()?;
        reader.after_exit(&self.turn, findings.exit_code, &mut findings.report);
        self.pass_on(&mut findings);
        if let Some(used) = findings.report.usage {
            self.send(TurnEvent::Usage(if findings.report.counts_whole_session {
                ReportedUsage::WholeSession(used)
            } else if findings.report.prices_whole_session {
                ReportedUsage::TurnWithTotalPrice(used)
            } else {
                ReportedUsage::Turn(used)
            }));
        }
        self.log.finish();
        Ok(findings)
    }

    fn read(&mut self, stream: Stream, line: &str, reader: &mut dyn Reader, findings: &mut Findings) {
        self.log.add(line);
        // A client that complains of being ended must not spoil the result that it has given.
        if matches!(findings.verdict, Some(Verdict::Finished)) || line.trim().is_empty() {
            return;
        }
        match stream {
            Stream::Stdout => {
                let Some(line) = lines::parse(line) else { return };
                reader.read_line(&line, &mut findings.report);
            }
            Stream::Stderr => {
                reader.read_stderr(line, &mut findings.report);
                self.note_stderr(line, findings);
            }
        }
        self.pass_on(findings);
    }

    fn note_stderr(&self, line: &str, findings: &mut Findings) {
        findings.last_stderr_line = Some(line.into());
        let mut messages = self.startup_messages.iter().chain(&UPDATE_MESSAGES);
        if !findings.report.has_answered
            && let Some((_, cause)) = messages.find(|(message, _)| line.contains(message))
        {
            findings.startup_trouble = Some(Trouble::new(*cause, line));
        }
    }

    fn pass_on(&self, findings: &mut Findings) {
        let report = &mut findings.report;
        // Until the model has answered, a conversation is not worth resuming, and its client may not even keep it.
        if report.has_answered
            && !findings.has_reported_session
            && let Some(id) = &report.session
        {
            findings.has_reported_session = true;
            self.send(TurnEvent::Session(id.clone()));
        }
        for observation in report.observations.drain(..) {
            self.send(match observation {
                Observation::Action(action) => TurnEvent::Action(action),
                Observation::Said(text) => TurnEvent::Said(text),
                Observation::Refusal(call) => TurnEvent::Refusal(RefusedTool {
                    command: call.subject(),
                    allow: call.missing_allow(&self.allowed),
                }),
                Observation::Retrying(reason) => TurnEvent::Retrying(reason),
            });
        }
    }

    fn send(&self, event: TurnEvent) {
        // This fails only if the turn has been dropped, which also stops it.
        let _ = self.events.blocking_send(event);
    }
}
