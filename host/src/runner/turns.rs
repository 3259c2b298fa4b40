//! An agent's turns, one after another, and what follows when one fails.

use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::agent_dir::{AgentDir, SavedSession};
use super::driver::{Driver, Outcome, TurnEvent, TurnRequest, Usage};
use super::event::{Ending, Event, EventSink, Topic, TurnSummary};
use super::job::Job;
use super::prompt::{self, Prompt, PromptParts};
use super::trigger::Trigger;
use crate::Rooms;
use crate::clients::headless::Tokens;
use crate::env::{self, NamedDuration};
use crate::minor_failures::tolerate;
use crate::sessions::Record;
use crate::types::{Draft, TaskState, TaskUpdate, Turn};

/// The pauses before a failed turn is tried again. When they are used up, the runner gives up.
const RETRY_PAUSES: [NamedDuration; 2] = [
    NamedDuration::new("first-retry-pause", Duration::from_secs(2)),
    NamedDuration::new("second-retry-pause", Duration::from_secs(10)),
];
/// How much of its error a runner that gives up posts in the room.
const MAX_POSTED_ERROR_CHARS: usize = 200;

pub struct Turns<'a> {
    pub rooms: &'a Rooms,
    pub job: &'a Job,
    pub driver: &'a dyn Driver,
    pub agent_dir: &'a AgentDir,
    pub working_dir: &'a Path,
    /// Tells the model who it is and how it is run.
    pub introduction: String,
    /// For the client's environment in every turn.
    pub variables: Vec<(&'static str, OsString)>,
    pub session: Record<SavedSession>,
    pub stop: &'a CancellationToken,
    pub events: &'a EventSink,
}

impl Turns<'_> {
    pub async fn run_all(&self) -> Result<Ending> {
        let mut trigger = Trigger::new(self.rooms, self.job, self.agent_dir.turn_counts(&self.job.room), self.events);
        for number in 1..=self.job.max_turns.unwrap_or(u32::MAX) {
            let user_prompt = if number == 1 { self.job.prompt.as_deref() } else { None };
            let Some(next) = self.stop.run_until_cancelled(trigger.next(user_prompt.is_some())).await else {
                return Ok(Ending::Stopped);
            };
            let Some(cause) = next? else { return Ok(Ending::AllTasksEnded) };
            if let Err(error) = self.run_turn_with_retries(number, user_prompt, &cause).await {
                self.give_up(trigger.held_task(), &error).await;
                return Err(error);
            }
        }
        Ok(if self.stop.is_cancelled() { Ending::Stopped } else { Ending::TurnLimitReached })
    }

    async fn run_turn_with_retries(&self, number: u32, user_prompt: Option<&str>, cause: &Turn) -> Result<()> {
        let client_name = self.job.client.name;
        let mut failures = 0;
        while !self.stop.is_cancelled() {
            let started = Instant::now();
            let needs_introduction = number == 1 || !self.session.read().has_begun;
            let parts = PromptParts {
                introduction: needs_introduction.then_some(self.introduction.as_str()),
                is_retry: failures > 0,
                user_prompt,
                cause,
            };
            let prompt = prompt::compose(self.rooms, self.job, parts).await?;
            let (outcome, usage) = self.run_turn(number, &prompt).await?;
            self.settle_mail(&prompt, &outcome).await;
            let turn = TurnSummary { number, topics: prompt.topics, duration: started.elapsed() };
            match outcome {
                Outcome::Done => {
                    let tokens = self.record_success(usage);
                    (self.events)(Event::TurnDone { turn, tokens });
                    break;
                }
                Outcome::Stopped => break,
                Outcome::TrustNeeded { remedy } => {
                    let dir = self.working_dir.display();
                    bail!("{client_name} will not run in {dir} until you trust that folder. {remedy}");
                }
                Outcome::CannotStart { reason } => bail!("{reason}"),
                Outcome::ConversationUnusable => {
                    self.session.update(|session| *session = SavedSession::default())?;
                    (self.events)(Event::ConversationLost);
                }
                Outcome::Failed { reason } => {
                    (self.events)(Event::TurnFailed { turn, reason: reason.clone() });
                    let Some(pause) = RETRY_PAUSES.get(failures).map(NamedDuration::get) else {
                        bail!("{client_name} failed {} times in a row: {reason}", failures + 1);
                    };
                    failures += 1;
                    self.stop.run_until_cancelled(tokio::time::sleep(pause)).await;
                }
            }
        }
        Ok(())
    }

    /// Makes one attempt at a turn.
    async fn run_turn(&self, number: u32, prompt: &Prompt) -> Result<(Outcome, Option<Usage>)> {
        let mut variables = self.variables.clone();
        variables.push((env::PROMPT_MAIL, prompt.mail.variable_value().into()));
        let session = self.session.read().id;
        let (sender, mut receiver) = mpsc::unbounded_channel();
        let request = TurnRequest {
            prompt: &prompt.text,
            session: session.as_deref(),
            working_dir: self.working_dir,
            scratch_dir: &self.agent_dir.path,
            variables: &variables,
            log: self.agent_dir.open_log(&format!("turn {number}, {}", Topic::list(&prompt.topics)))?,
            stop: self.stop,
            events: sender,
        };
        let receive_events = async {
            let mut usage = None;
            while let Some(event) = receiver.recv().await {
                match event {
                    // The id is saved at once, so that the conversation survives even if this process is killed.
                    TurnEvent::Session(id) => _ = self.session.try_update(|session| session.id = Some(id)),
                    TurnEvent::Usage(reported) => usage = Some(reported),
                }
            }
            usage
        };
        let (outcome, usage) = tokio::join!(self.driver.run_turn(request), receive_events);
        Ok((outcome?, usage))
    }

    /// Marks the prompt's mail read after a success, and unread after a failure.
    async fn settle_mail(&self, prompt: &Prompt, outcome: &Outcome) {
        match (outcome, &prompt.mail.token) {
            (Outcome::Done, _) => prompt.mail.confirm(self.rooms).await,
            (Outcome::Stopped, _) | (_, None) => {}
            // A tool call may have marked it read, but a client that fails may not have saved what its model saw.
            (_, Some(token)) => _ = tolerate("mark messages unread", self.rooms.mark_unread(token).await),
        }
    }

    /// Saves that a turn has succeeded, and gives the tokens that this turn alone has used.
    fn record_success(&self, usage: Option<Usage>) -> Option<Tokens> {
        let mut earlier = Tokens::default();
        self.session.try_update(|session| {
            session.has_begun = true;
            if let Some(Usage::WholeSession(total)) = usage {
                earlier = std::mem::replace(&mut session.tokens, total);
            }
        });
        // A total that has gone down means that the client has started counting again.
        let increase = |total: u64, earlier: u64| total.checked_sub(earlier).unwrap_or(total);
        Some(match usage? {
            Usage::Turn(tokens) => tokens,
            Usage::WholeSession(total) => {
                Tokens { input: increase(total.input, earlier.input), output: increase(total.output, earlier.output) }
            }
        })
    }

    /// Tells the room that the agent has stopped, and gives back its task so that another can take it.
    async fn give_up(&self, task_id: Option<&str>, error: &anyhow::Error) {
        let Job { agent, room, .. } = self.job;
        // An `@` in the error would address whoever has the name that follows it.
        let cause: String = error.to_string().replace('@', " at ").chars().take(MAX_POSTED_ERROR_CHARS).collect();
        let text = format!("I have stopped, and get no more turns: {cause}");
        let draft = Draft { expects_reply: Some(true), ..Draft::new(agent, room, &text) };
        tolerate("tell the room that an agent has stopped", self.rooms.send_message(&draft).await);
        if let Some(id) = task_id {
            let update = TaskUpdate { state: Some(TaskState::Ready), ..TaskUpdate::new(agent, room, id) };
            tolerate("give back a stopped agent's task", self.rooms.update_task(&update).await);
        }
    }
}
