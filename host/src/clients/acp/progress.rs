//! What an agent reports while it works on a prompt: its words, its calls and what they cost.

use std::collections::VecDeque;
use std::mem;

use agent_client_protocol_schema::v1::{ContentBlock, ContentChunk, SessionUpdate, ToolCallStatus, ToolCallUpdate};
use serde_json::Value;

use super::call::Call;
use super::dialect::{Aside, Dialect};
use crate::clients::output::usage::{self, ClientUsage};
use crate::clients::output::{Trouble, TurnReport, opencode};

/// An agent that never says that its calls have ended must not fill our memory with them.
const MAX_OPEN_CALLS: usize = 64;
/// A longer answer is passed on in parts.
const MAX_WORDS_BYTES: usize = 16 << 10;

#[derive(Default)]
pub struct Progress {
    pub dialect: Dialect,
    /// Whether a call has been refused, and the model has not been heard since.
    pub ends_in_refusal: bool,
    /// What our plugin has said of OpenCode's last error, which is more than the protocol carries.
    pub reported_error: Option<Trouble>,
    calls: VecDeque<Call>,
    /// The pieces of the answer that is coming in.
    words: String,
    /// Gemini's tokens so far for this prompt, for when it fails and gives no total.
    tokens_so_far: u64,
}

impl Progress {
    pub fn read(&mut self, update: SessionUpdate, report: &mut TurnReport) {
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => self.read_message(text_of(&chunk), report),
            SessionUpdate::AgentThoughtChunk(chunk) => match self.dialect.aside_in_thought(text_of(&chunk)) {
                Some(aside) => note_aside(aside, report),
                None => self.note_answer(report),
            },
            SessionUpdate::ToolCall(call) => {
                self.note_answer(report);
                self.read_call(call.into(), report);
            }
            SessionUpdate::ToolCallUpdate(update) => _ = self.read_call(update, report),
            SessionUpdate::UsageUpdate(update) if self.dialect == Dialect::Gemini => {
                self.tokens_so_far = self.tokens_so_far.saturating_add(update.used);
            }
            SessionUpdate::UsageUpdate(update) if self.dialect != Dialect::OpenCode => {
                let dollars = update.cost.filter(|cost| cost.currency == "USD").map(|cost| cost.amount);
                if let Some(total) = usage::micro_dollars(&dollars.into()) {
                    report.usage.get_or_insert_default().micro_dollars = Some(total);
                    report.prices_whole_session = true;
                }
            }
            _ => {}
        }
    }

    fn note_answer(&mut self, report: &mut TurnReport) {
        self.ends_in_refusal = false;
        report.note_answer();
    }

    fn read_message(&mut self, text: &str, report: &mut TurnReport) {
        if let Some(aside) = self.dialect.aside_in_message(text) {
            return note_aside(aside, report);
        }
        self.note_answer(report);
        self.words.push_str(text);
        if self.words.len() >= MAX_WORDS_BYTES {
            self.finish_words(report);
        }
    }

    pub fn finish_words(&mut self, report: &mut TurnReport) {
        report.note_words(&mem::take(&mut self.words));
    }

    /// Gives all that is now known of the call.
    pub fn read_call(&mut self, update: ToolCallUpdate, report: &mut TurnReport) -> Call {
        self.finish_words(report);
        let id = update.tool_call_id.to_string();
        let known = self.calls.iter().position(|call| call.id == id).and_then(|at| self.calls.remove(at));
        let mut call = known.unwrap_or_default();
        call.update(update);
        let id = Value::from(id);
        if !call.awaits_arguments() && !mem::replace(&mut call.is_reported, true) {
            report.begin_call(&id, call.describe(self.dialect));
        }
        if matches!(call.status, ToolCallStatus::Completed | ToolCallStatus::Failed) {
            report.end_call(&id);
        } else {
            if self.calls.len() == MAX_OPEN_CALLS {
                self.calls.pop_front();
            }
            self.calls.push_back(call.clone());
        }
        call
    }

    /// Reads a line of our plugin in OpenCode, which by itself says nothing of its retries or of most of its tokens.
    pub fn read_plugin_line(&mut self, line: &Value, report: &mut TurnReport) {
        if line["status"]["type"] == "retry" {
            report.retry(opencode::retry_trouble(&line["status"]));
        } else if line["part"]["type"] == "step-finish" {
            report.has_answered = true;
            report.add_usage(opencode::usage_of_step(&line["part"]));
        } else if line["error"].is_object() {
            self.reported_error = Some(opencode::trouble(&line["error"]));
        }
    }

    /// `figures` are those in the answer to the prompt, if it has any.
    pub fn count_tokens(&mut self, figures: &Value, report: &mut TurnReport) {
        let so_far = mem::take(&mut self.tokens_so_far);
        let estimate = (so_far > 0).then_some(ClientUsage { input: so_far, ..ClientUsage::default() });
        let Some(tokens) = self.dialect.tokens(figures).or(estimate) else { return };
        if self.dialect == Dialect::Copilot {
            // Its figures are for all the prompts of this process.
            report.usage = Some(tokens);
        } else {
            report.add_usage(tokens);
        }
        // An answer may be empty. Other agents might count earlier turns, so that their tokens prove nothing.
        report.has_answered |= tokens.input > 0 && self.dialect != Dialect::Standard;
    }
}

fn text_of(chunk: &ContentChunk) -> &str {
    match &chunk.content {
        ContentBlock::Text(content) => &content.text,
        _ => "",
    }
}

fn note_aside(aside: Aside, report: &mut TurnReport) {
    match aside {
        Aside::Remark => {}
        Aside::Retry(trouble) => report.retry(trouble),
        Aside::Failure(trouble) => report.failure = Some(trouble),
    }
}
