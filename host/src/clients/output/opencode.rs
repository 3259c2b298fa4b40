//! What OpenCode prints, and what our plugin makes it print besides.

use jiff::Timestamp;
use serde_json::Value;

use super::calls::ToolCall;
use super::report::TurnReport;
use super::trouble::{Cause, Trouble};
use super::usage::{self, ClientUsage};
use super::{Output, Reader};

/// By itself OpenCode prints nothing of its retries, of its subagents, or of a tool that is still running.
pub const PROGRESS_PLUGIN: &str = include_str!("opencode.js");

pub struct OpenCode;

impl Output for OpenCode {
    fn reader(&self) -> Box<dyn Reader> {
        Box::<Turn>::default()
    }

    fn login_advice(&self) -> &'static str {
        "Run opencode auth login, or give it a valid API key."
    }

    fn startup_messages(&self) -> &'static [(&'static str, Cause)] {
        &[("Session not found", Cause::LostSession)]
    }

    fn reports_dollars(&self) -> bool {
        true
    }
}

#[derive(Default)]
struct Turn {
    /// Whether the current step, which is one request to the model, has called a tool.
    has_called_tool: bool,
}

impl Reader for Turn {
    fn read_line(&mut self, line: &Value, report: &mut TurnReport) {
        report.set_session(&line["sessionID"]);
        let part = &line["part"];
        match line["type"].as_str() {
            Some("step_start") => {
                self.has_called_tool = false;
                report.note_answer();
            }
            Some("text") => report.note_words(part["text"].as_str().unwrap_or_default()),
            Some("tool_use") => {
                self.has_called_tool = true;
                read_tool(part, report);
            }
            Some("step_finish") => {
                report.has_answered = true;
                // It has no line for the end of a turn, but a step that calls no tool is the last.
                report.has_result |= !self.has_called_tool && part["reason"] != "tool-calls";
                report.add_usage(usage_of_step(part));
            }
            Some("error") => report.fail(trouble(&line["error"])),
            Some("agent-rooms") => read_progress(line, report),
            _ => {}
        }
    }
}

fn read_progress(line: &Value, report: &mut TurnReport) {
    let is_subagent = line["sessionID"].as_str() != report.session.as_deref();
    let status = &line["status"];
    match status["type"].as_str() {
        Some("retry") => report.retry(retry_trouble(status)),
        Some("busy") if !is_subagent => report.is_busy = true,
        Some("idle") if !is_subagent => {
            report.is_busy = false;
            report.has_result = true;
        }
        _ => {}
    }
    let part = &line["part"];
    match part["type"].as_str() {
        Some("tool") if is_subagent || part["state"]["status"] == "running" => read_tool(part, report),
        Some("step-finish") if is_subagent => {
            report.note_answer();
            report.add_usage(usage_of_step(part));
        }
        _ => {}
    }
}

fn read_tool(part: &Value, report: &mut TurnReport) {
    let state = &part["state"];
    let call = ToolCall::new(&part["tool"], &state["input"]);
    report.begin_call(&part["callID"], call.clone());
    if state["status"] == "running" {
        return;
    }
    report.end_call(&part["callID"]);
    let error = state["error"].as_str().unwrap_or_default();
    if error.contains("rejected permission") {
        report.refuse(call);
    } else if error.contains("a rule which prevents") {
        report.refuse(call.forbidden());
    }
}

pub fn retry_trouble(status: &Value) -> Trouble {
    let until = status["next"].as_i64().and_then(|time| Timestamp::from_millisecond(time).ok());
    Trouble { until, ..Trouble::of_api(None, status["message"].as_str().unwrap_or_default()) }
}

pub fn usage_of_step(step: &Value) -> ClientUsage {
    let tokens = usage::tokens(&step["tokens"], &["input", "cache/read", "cache/write"], &["output", "reasoning"]);
    ClientUsage { micro_dollars: usage::micro_dollars(&step["cost"]), ..tokens }
}

pub fn trouble(error: &Value) -> Trouble {
    let data = &error["data"];
    let message = data["message"].as_str().or(error["name"].as_str()).unwrap_or("it gave no reason");
    let mut trouble = Trouble::of_api(data["statusCode"].as_u64(), message);
    match error["name"].as_str() {
        Some("ContextOverflowError") => trouble.cause = Cause::TooLong,
        Some("ProviderAuthError") => trouble.cause = Cause::Login,
        _ if data["responseBody"].as_str().is_some_and(|body| body.contains("insufficient_quota")) => {
            trouble.cause = Cause::NoCredit;
        }
        _ => {}
    }
    trouble
}
