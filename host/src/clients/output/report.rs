//! What a client has said about a turn so far, in the same terms for every client.

use std::collections::VecDeque;

use serde_json::Value;

use super::calls::ToolCall;
use super::text::passage;
use super::trouble::{Cause, Trouble};
use super::usage::{self, ClientUsage};

const MAX_ID_BYTES: usize = 200;
/// A client that never says that its calls have ended must not fill our memory with them.
const MAX_RUNNING_CALLS: usize = 64;

/// Something that has happened in a turn, which a person may want to see.
pub enum Observation {
    Action(String),
    Said(String),
    Refusal(ToolCall),
    Retrying(String),
}

#[derive(Default)]
pub struct TurnReport {
    pub session: Option<String>,
    /// Whether there is proof that the model has seen the prompt.
    pub has_answered: bool,
    /// Whether the client has said that the turn is over, for better or worse.
    pub has_result: bool,
    /// Whether the client has said that it is still at work, as it may be after its result.
    pub is_busy: bool,
    /// Why the turn has failed.
    pub failure: Option<Trouble>,
    /// What the client is waiting out by itself.
    pub retrying: Option<Trouble>,
    /// How often it has tried again since the model last answered.
    pub retries: u32,
    pub usage: Option<ClientUsage>,
    /// Whether `usage` includes that of the session's earlier turns.
    pub counts_whole_session: bool,
    /// Whether only its dollars do.
    pub prices_whole_session: bool,
    /// These are for the reader of the report to take.
    pub observations: Vec<Observation>,
    /// The calls that have begun and not ended, with their ids.
    pub running_calls: VecDeque<(String, ToolCall)>,
}

impl TurnReport {
    /// Keeps the first id, because a later one may be a subagent's. It will be part of a command and of file names.
    pub(in crate::clients) fn set_session(&mut self, id: &Value) {
        if self.session.is_none()
            && let Some(id) = id.as_str()
            && id.len() <= MAX_ID_BYTES
            && id.starts_with(|c: char| c.is_ascii_alphanumeric())
            && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        {
            self.session = Some(id.into());
        }
    }

    /// The model is at work, so whatever was in its way has passed, and an earlier result was not the last.
    pub(in crate::clients) fn note_answer(&mut self) {
        self.has_answered = true;
        self.has_result = false;
        self.failure = None;
        self.retrying = None;
        self.retries = 0;
    }

    pub(in crate::clients) fn note_words(&mut self, text: &str) {
        let text = passage(text);
        if !text.is_empty() {
            self.observations.push(Observation::Said(text));
        }
    }

    /// Does nothing for a call that is running already.
    pub(in crate::clients) fn begin_call(&mut self, id: &Value, call: ToolCall) {
        if self.position_of_call(id).is_some() {
            return;
        }
        self.observations.push(Observation::Action(call.description.clone()));
        if self.running_calls.len() == MAX_RUNNING_CALLS {
            self.running_calls.pop_front();
        }
        if let Some(id) = id.as_str().filter(|id| id.len() <= MAX_ID_BYTES) {
            self.running_calls.push_back((id.into(), call));
        }
    }

    pub(in crate::clients) fn end_call(&mut self, id: &Value) -> Option<ToolCall> {
        let (_, call) = self.running_calls.remove(self.position_of_call(id)?)?;
        Some(call)
    }

    fn position_of_call(&self, id: &Value) -> Option<usize> {
        self.running_calls.iter().position(|(running, _)| id == running)
    }

    pub(in crate::clients) fn refuse(&mut self, call: ToolCall) {
        self.observations.push(Observation::Refusal(call));
    }

    /// A client tries again only after what it expects to pass, so an unknown cause is taken for an outage.
    pub(in crate::clients) fn retry(&mut self, mut trouble: Trouble) {
        if trouble.cause == Cause::Unknown {
            trouble.cause = Cause::Outage;
        }
        self.observations.push(Observation::Retrying(trouble.message.clone()));
        self.retrying = Some(trouble);
        self.retries = self.retries.saturating_add(1);
    }

    /// A client that gives up often says less than it did while it was trying again.
    pub(in crate::clients) fn fail(&mut self, mut trouble: Trouble) {
        if let Some(earlier) = self.retrying.take()
            && trouble.cause == Cause::Unknown
        {
            trouble.cause = earlier.cause;
        }
        self.failure = Some(trouble);
    }

    pub(in crate::clients) fn add_usage(&mut self, more: ClientUsage) {
        self.usage = Some(usage::sum(self.usage, more));
    }
}
