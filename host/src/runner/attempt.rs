//! One attempt at a turn: the client runs, what it reports is passed on, and the rules may end it early.

use std::ffi::OsString;
use std::time::Instant;

use anyhow::Result;
use tokio::sync::mpsc::{self, Receiver};
use tokio_util::sync::CancellationToken;

use super::agent_dir::AgentDir;
use super::attendance::Addition;
use super::conversation::Conversation;
use super::driver::{Driver, Outcome, TurnEvent, TurnRequest};
use super::event::{Event, EventSink, Topic, TurnResult, TurnSummary};
use super::interruption::{PauseWatch, interruption};
use super::job::Job;
use super::journal::{Entry, Journal};
use super::prompt::Prompt;
use super::workspace::Place;
use crate::types::{Assignment, RefusedTool, Usage};
use crate::{Rooms, env};

/// No more refusals than this are reported for one attempt.
const MAX_REFUSALS: usize = 20;
const QUEUED_EVENTS: usize = 64;

pub struct Attempt<'a> {
    pub rooms: &'a Rooms,
    pub job: &'a Job,
    pub assignment: Option<&'a Assignment>,
    pub number: u32,
    pub prompt: &'a Prompt,
    pub place: &'a Place,
    pub conversation: &'a Conversation,
    pub driver: &'a dyn Driver,
    pub agent_dir: &'a AgentDir,
    pub journal: &'a Journal,
    /// For the environment of the client and of our server.
    pub variables: &'a [(&'static str, OsString)],
    pub stop: &'a CancellationToken,
    pub events: &'a EventSink,
}

/// What the client has reported during an attempt.
#[derive(Default)]
pub struct Observed {
    pub usage: Option<Usage>,
    pub refusals: Vec<RefusedTool>,
    /// Whether the model has said or done anything.
    pub has_worked: bool,
}

impl Attempt<'_> {
    pub async fn make(&self) -> Result<(Outcome, Observed)> {
        let task = self.assignment.map(|task| task.id.as_str());
        let turn = TurnSummary { number: self.number, task: task.map(Into::into), topics: self.prompt.topics.clone() };
        let topics = Topic::list(&turn.topics);
        let log = self.agent_dir.open_log(&format!("turn {}, {topics}", self.number))?;
        self.journal.append(Entry::TurnStarted {
            number: self.number,
            topics: &topics,
            task,
            prompt: &self.prompt.text,
        });
        (self.events)(Event::TurnStarted(turn.clone()));

        let mut variables = self.variables.to_vec();
        variables.push((env::PROMPT_MAIL, self.prompt.mail.variable_value().into()));
        let session = self.conversation.id();
        let stop = self.stop.child_token();
        let (sender, receiver) = mpsc::channel(QUEUED_EVENTS);
        let pause =
            if self.driver.must_stop_for_pause() { Some(PauseWatch::new(self.rooms, self.job).await) } else { None };
        let request = TurnRequest {
            prompt: &self.prompt.text,
            session: session.as_deref(),
            working_dir: &self.place.dir,
            scratch_dir: &self.agent_dir.path,
            variables: &variables,
            environment: &self.place.environment,
            allowed: self.job.allowed(),
            check: self.job.check(),
            log,
            stop: &stop,
            events: sender,
            is_paused: pause.as_ref().map(|pause| pause.is_paused.clone()).unwrap_or_default(),
        };
        let started = Instant::now();
        let drive = async {
            let outcome = self.driver.run_turn(request).await;
            stop.cancel();
            outcome
        };
        let watch = async {
            let reason = stop.run_until_cancelled(self.reason_to_stop(pause.as_ref())).await;
            stop.cancel();
            reason
        };
        let (outcome, observed, reason_to_stop) = tokio::join!(drive, self.observe(receiver), watch);
        let outcome = outcome?;
        self.report_absences(matches!(outcome, Outcome::Done) && observed.has_worked);

        let result = result_of(&outcome, reason_to_stop);
        let duration = started.elapsed();
        self.journal.append(Entry::TurnEnded { result: &result.to_string(), duration, usage: observed.usage });
        (self.events)(Event::TurnEnded { turn, duration, usage: observed.usage, result });
        Ok((outcome, observed))
    }

    async fn reason_to_stop(&self, pause: Option<&PauseWatch<'_>>) -> String {
        let interruption = interruption(self.rooms, self.job, self.assignment);
        let Some(pause) = pause else { return interruption.await };
        tokio::select! {
            reason = interruption => reason,
            () = pause.begins() => "its room is paused".into(),
        }
    }

    async fn observe(&self, mut events: Receiver<TurnEvent>) -> Observed {
        let mut observed = Observed::default();
        let mut reported_usage = None;
        let mut has_reported_retry = false;
        while let Some(event) = events.recv().await {
            match event {
                // The id is saved at once, so that the conversation survives even if this process is killed.
                TurnEvent::Session(id) => self.conversation.set_id(id),
                TurnEvent::Usage(usage) => reported_usage = Some(usage),
                TurnEvent::Action(action) => {
                    observed.has_worked = true;
                    self.journal.append(Entry::Action(&action));
                }
                TurnEvent::Said(text) => {
                    observed.has_worked = true;
                    self.journal.append(Entry::Said(&text));
                }
                TurnEvent::Refusal(refusal) => self.note_refusal(refusal, &mut observed.refusals),
                TurnEvent::Retrying(reason) => {
                    let notice = format!("waits while its client tries again: {reason}");
                    self.journal.append(Entry::Notice(&notice));
                    if !std::mem::replace(&mut has_reported_retry, true) {
                        (self.events)(Event::Notice(notice));
                    }
                }
            }
        }
        observed.usage = reported_usage.map(|reported| self.conversation.usage_of_attempt(reported));
        observed
    }

    /// Only a turn in which the model has worked to the end is sure to have needed our server and hooks.
    fn report_absences(&self, was_full_turn: bool) {
        for (addition, is_expected) in [(Addition::Server, true), (Addition::Hooks, self.driver.has_hooks())] {
            let was_present = addition.take_mark(&self.agent_dir.path);
            if was_full_turn && is_expected && !was_present {
                let notice = addition.absence();
                self.journal.append(Entry::Notice(&notice));
                (self.events)(Event::Notice(notice));
            }
        }
    }

    fn note_refusal(&self, refusal: RefusedTool, refusals: &mut Vec<RefusedTool>) {
        self.journal.append(Entry::Refusal(&refusal.command));
        let is_new = refusals.iter().all(|earlier| earlier.command != refusal.command);
        if is_new && refusals.len() < MAX_REFUSALS {
            refusals.push(refusal.clone());
            (self.events)(Event::Refusal(refusal));
        }
    }
}

fn result_of(outcome: &Outcome, reason_to_stop: Option<String>) -> TurnResult {
    match outcome {
        Outcome::Done => TurnResult::Done,
        Outcome::Stopped => TurnResult::Interrupted(reason_to_stop.unwrap_or("the run was stopped".into())),
        Outcome::Limited { what, .. } => TurnResult::Interrupted(format!("it must wait for {what}")),
        Outcome::PersonNeeded { advice: reason }
        | Outcome::ConversationUnusable { reason }
        | Outcome::CannotStart { reason }
        | Outcome::Failed { reason } => TurnResult::Failed(reason.clone()),
    }
}
