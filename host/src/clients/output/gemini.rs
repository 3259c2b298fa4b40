//! What Gemini CLI prints. It reports success even when it has not called its model, so that is never taken on trust.

use std::mem;
use std::path::PathBuf;

use serde_json::Value;

use super::calls::ToolCall;
use super::report::TurnReport;
use super::trouble::{Cause, Trouble};
use super::usage::{self, ClientUsage};
use super::{Output, Reader, TurnFacts, records};

/// The folder in the scratch directory that Gemini is given as its home.
pub const HOME_DIR: &str = "gemini";

/// Without a permission Gemini does not have these tools at all. A call of any other unknown tool is the model's slip.
const WITHHELD_TOOLS: [&str; 4] = ["run_shell_command", "write_file", "replace", "web_fetch"];
/// After an error of the API, its exit code is the lowest byte of the HTTP status.
const STATUSES: [u64; 7] = [401, 403, 429, 500, 502, 503, 504];
const NO_LOGIN_CODE: i32 = 41;
/// It prints an answer in pieces, which are joined up to this length.
const MAX_WORDS_BYTES: usize = 16 << 10;
/// A conversation's file is named by this many characters of its id.
const ID_CHARS_IN_FILE_NAME: usize = 8;

pub struct Gemini;

impl Output for Gemini {
    fn reader(&self) -> Box<dyn Reader> {
        Box::<Turn>::default()
    }

    fn login_advice(&self) -> &'static str {
        "Start gemini and log in with /auth, or give it a valid API key."
    }

    fn trust_advice(&self) -> &'static str {
        "Start gemini there once, and trust the folder or its parent."
    }

    fn startup_messages(&self) -> &'static [(&'static str, Cause)] {
        &[("Error resuming session", Cause::LostSession), ("not running in a trusted directory", Cause::Untrusted)]
    }
}

#[derive(Default)]
struct Turn {
    words: String,
    /// The latest `error` line since the model last answered. A result does not always repeat it.
    complaint: Option<String>,
    /// Whether the last that we have heard of is a tool's result, which the model may never have been sent.
    ends_with_tool: bool,
}

impl Reader for Turn {
    fn read_line(&mut self, line: &Value, report: &mut TurnReport) {
        if line["type"] != "message" {
            report.note_words(&mem::take(&mut self.words));
        }
        match line["type"].as_str() {
            Some("init") => report.set_session(&line["session_id"]),
            Some("message") if line["role"] == "assistant" => {
                self.note_answer(report);
                if self.words.len() < MAX_WORDS_BYTES {
                    self.words += line["content"].as_str().unwrap_or_default();
                }
            }
            Some("tool_use") => {
                self.note_answer(report);
                report.begin_call(&line["tool_id"], ToolCall::new(&line["tool_name"], &line["parameters"]));
            }
            Some("tool_result") => {
                self.ends_with_tool = true;
                if let Some(call) = report.end_call(&line["tool_id"])
                    && is_refusal(&line["error"], &call)
                {
                    report.refuse(call);
                }
            }
            Some("error") => self.complaint = line["message"].as_str().map(String::from),
            Some("result") => self.read_result(line, report),
            _ => {}
        }
    }

    fn read_stderr(&mut self, line: &str, report: &mut TurnReport) {
        if line.starts_with("Attempt ") && line.contains(" failed") && line.contains("Retrying") {
            let mut trouble = Trouble::of_api(None, line);
            // The API's own JSON follows.
            if let Some(end) = trouble.message.find("...") {
                trouble.message.truncate(end);
            }
            report.retry(trouble);
        }
    }

    /// When it is interrupted it takes the turn out of its record, and may delete the file.
    fn before_ending(&mut self, turn: &TurnFacts, report: &mut TurnReport) {
        report.usage = report.usage.or_else(|| recorded_usage(turn, report));
    }

    fn after_exit(&mut self, turn: &TurnFacts, exit_code: Option<i32>, report: &mut TurnReport) {
        report.note_words(&mem::take(&mut self.words));
        report.usage = report.usage.or_else(|| recorded_usage(turn, report));
        if exit_code == Some(NO_LOGIN_CODE) && report.failure.is_none() {
            report.fail(Trouble::new(Cause::Login, "Gemini could not authenticate"));
        }
        if let Some(failure) = &mut report.failure {
            let status = STATUSES.into_iter().find(|status| exit_code == Some((status % 256) as i32));
            if let (Cause::Unknown, Some(status)) = (failure.cause, status) {
                failure.cause = Cause::of_status(status);
            }
        } else if report.has_result && self.has_run_out_of_room(turn, report) {
            report.fail(Trouble::new(
                Cause::TooLong,
                "Gemini stopped short of its model, as it does when its context is full",
            ));
        }
    }
}

impl Turn {
    fn note_answer(&mut self, report: &mut TurnReport) {
        report.note_answer();
        self.complaint = None;
        self.ends_with_tool = false;
    }

    fn read_result(&mut self, line: &Value, report: &mut TurnReport) {
        report.has_result = true;
        if line["stats"].is_object() {
            report.usage = Some(tokens(&line["stats"], "input_tokens", "total_tokens"));
        }
        if line["status"] != "success" {
            let message = line["error"]["message"].as_str().or(self.complaint.as_deref());
            report.fail(Trouble::of_api(None, message.unwrap_or("it gave no reason")));
        } else if let Some(complaint) = &self.complaint
            && !report.has_answered
        {
            // A hook of the user's has denied the prompt.
            report.fail(Trouble::new(Cause::Unknown, &format!("the model did not answer: {complaint}")));
        }
    }

    /// Gemini prints the same whether its model has answered a tool with nothing, which is a good end, or was never
    /// sent that tool's result. Only in the first case does its record end with a message that calls no tool.
    fn has_run_out_of_room(&self, turn: &TurnFacts, report: &TurnReport) -> bool {
        if !report.has_answered {
            return turn.is_resumed;
        }
        if !self.ends_with_tool {
            return false;
        }
        let lines = conversation_files(turn, report).flat_map(|file| records::read(&file));
        let last_answer = lines.filter(|line| line["type"] == "gemini" && records::is_since(line, turn.started)).last();
        last_answer.is_none_or(|answer| answer["toolCalls"].is_array())
    }
}

/// A hook's refusal, as in a pause, has the same type as a policy's but other words.
fn is_refusal(error: &Value, call: &ToolCall) -> bool {
    match error["type"].as_str() {
        Some("tool_not_registered") => WITHHELD_TOOLS.contains(&call.description.split(':').next().unwrap_or_default()),
        Some(_) => {
            let message = error["message"].as_str().unwrap_or_default();
            ["denied by policy", "requires user confirmation", "Path not in workspace"]
                .iter()
                .any(|words| message.contains(words))
        }
        None => false,
    }
}

/// Its figure for the output leaves out the model's thinking, which only the total includes.
fn tokens(figures: &Value, input: &str, total: &str) -> ClientUsage {
    let used = usage::tokens(figures, &[input], &[total]);
    ClientUsage { output: used.output.saturating_sub(used.input), ..used }
}

fn recorded_usage(turn: &TurnFacts, report: &TurnReport) -> Option<ClientUsage> {
    let session = report.session.as_deref()?;
    let subagents = chat_dirs(turn).flat_map(|dir| records::entries(dir.join(session)));
    records::usage_of_messages(conversation_files(turn, report).chain(subagents), turn.started, |line| {
        Some((&line["id"], tokens(line.get("tokens")?, "input", "total")))
    })
}

fn conversation_files(turn: &TurnFacts, report: &TurnReport) -> impl Iterator<Item = PathBuf> {
    let id = report.session.as_deref().unwrap_or_default();
    let ending = format!("-{}.jsonl", id.get(..ID_CHARS_IN_FILE_NAME).unwrap_or(id));
    chat_dirs(turn).flat_map(records::entries).filter(move |file| file.to_string_lossy().ends_with(&ending))
}

/// There is one for each project.
fn chat_dirs(turn: &TurnFacts) -> impl Iterator<Item = PathBuf> {
    records::entries(turn.scratch_dir.join(HOME_DIR).join(".gemini/tmp")).map(|project| project.join("chats"))
}
