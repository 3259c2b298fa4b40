//! What Copilot CLI prints.

use std::fs::File;
use std::io::{BufReader, Read};

use jiff::Timestamp;
use serde_json::Value;

use super::calls::ToolCall;
use super::report::TurnReport;
use super::trouble::{Cause, Trouble};
use super::{Output, Reader, TurnFacts, lines, records, usage};
use crate::clients::user_settings::config_dir;

/// The file in the scratch directory to which it is told to write what it has used.
pub const USAGE_FILE: &str = "usage.json";
const MAX_USAGE_BYTES: u64 = 256 << 10;

pub struct Copilot;

impl Output for Copilot {
    fn reader(&self) -> Box<dyn Reader> {
        Box::new(Copilot)
    }

    fn login_advice(&self) -> &'static str {
        "Run copilot login, or give it a valid token or API key."
    }

    fn startup_messages(&self) -> &'static [(&'static str, Cause)] {
        &[("No authentication information found", Cause::Login)]
    }

    fn has_lost(&self, session: &str) -> bool {
        let dir = config_dir("COPILOT_HOME", ".copilot").join("session-state");
        // If there is no such folder, its sessions are kept where we do not know to look.
        dir.is_dir() && !records::entries(&dir).any(|entry| entry.file_stem() == Some(session.as_ref()))
    }
}

impl Reader for Copilot {
    fn read_line(&mut self, line: &Value, report: &mut TurnReport) {
        let data = &line["data"];
        match line["type"].as_str() {
            Some("assistant.message") => {
                report.note_answer();
                report.note_words(data["content"].as_str().unwrap_or_default());
            }
            Some("tool.execution_start") => {
                report.begin_call(&data["toolCallId"], ToolCall::new(&data["toolName"], &data["arguments"]));
            }
            Some("tool.execution_complete") => read_tool_result(data, report),
            Some("model.call_failure") => read_failed_request(data, report),
            Some("session.error") => report.fail(trouble(data, report)),
            // Its result then has the exit code 0.
            Some("abort") => report.fail(Trouble::new(Cause::Unknown, "Copilot was interrupted")),
            Some("result") => {
                report.has_result = true;
                if report.failure.is_none() && line["exitCode"].as_i64().is_some_and(|code| code != 0) {
                    report.fail(Trouble::new(Cause::Unknown, &format!("it exited with {}", line["exitCode"])));
                }
            }
            _ => {}
        }
    }

    /// It writes this file however the turn ends, unless it is killed.
    fn after_exit(&mut self, turn: &TurnFacts, _: Option<i32>, report: &mut TurnReport) {
        let Ok(file) = File::open(turn.scratch_dir.join(USAGE_FILE)) else { return };
        let figures: Value = serde_json::from_reader(BufReader::new(file.take(MAX_USAGE_BYTES))).unwrap_or_default();
        let Some(models) = figures["modelMetrics"].as_object() else { return };
        report.counts_whole_session = true;
        for model in models.values() {
            report.add_usage(usage::tokens(&model["usage"], &["inputTokens"], &["outputTokens"]));
        }
    }
}

/// A hook's refusal, as in a pause, has the same code. Only the hook that enforces `--allow` speaks of permission.
fn read_tool_result(data: &Value, report: &mut TurnReport) {
    let Some(call) = report.end_call(&data["toolCallId"]) else { return };
    let message = data["error"]["message"].as_str().unwrap_or_default();
    if data["error"]["code"] == "denied" && message.contains("Permission") {
        report.refuse(if message.contains("following rules") { call.forbidden() } else { call });
    }
}

fn read_failed_request(data: &Value, report: &mut TurnReport) {
    let text = data["errorMessage"].as_str().unwrap_or_default();
    let mut trouble = Trouble::of_api(data["statusCode"].as_u64(), text);
    if let Some(error) = lines::parse(text) {
        let resets = error["resets_at"].as_i64().and_then(|seconds| Timestamp::from_second(seconds).ok());
        let until = resets.or(trouble.until);
        trouble = Trouble { until, ..Trouble::new(trouble.cause, error["message"].as_str().unwrap_or(text)) };
    }
    // It mends some other failures at once, as when it shortens a conversation that is too long.
    if trouble.cause.awaited().is_some() || trouble.cause == Cause::NoCredit || data["failureKind"] == "transport" {
        report.retry(trouble);
    }
}

fn trouble(error: &Value, report: &TurnReport) -> Trouble {
    let mut trouble =
        Trouble::of_api(error["statusCode"].as_u64(), error["message"].as_str().unwrap_or("it gave no reason"));
    trouble.until = trouble.until.or(report.retrying.as_ref().and_then(|request| request.until));
    match error["errorType"].as_str() {
        Some("authentication" | "authorization") => trouble.cause = Cause::Login,
        Some("context_limit") => trouble.cause = Cause::TooLong,
        Some("quota") => trouble.cause = Cause::NoCredit,
        Some("rate_limit") if trouble.cause == Cause::Unknown => trouble.cause = Cause::RateLimit,
        _ => {}
    }
    trouble
}
