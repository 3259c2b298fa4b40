//! What Claude Code prints.

use std::collections::HashSet;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::calls::ToolCall;
use super::report::TurnReport;
use super::text::one_line;
use super::trouble::{Cause, Trouble};
use super::usage::{self, ClientUsage};
use super::{Output, Reader, TurnFacts, records};
use crate::clients::user_settings::config_dir;

const MAX_DENIALS: usize = 1000;

pub struct Claude;

impl Output for Claude {
    fn reader(&self) -> Box<dyn Reader> {
        Box::<Turn>::default()
    }

    fn login_advice(&self) -> &'static str {
        "Start claude and log in with /login, or give it a valid API key."
    }

    fn startup_messages(&self) -> &'static [(&'static str, Cause)] {
        &[("No conversation found", Cause::LostSession)]
    }

    fn reports_dollars(&self) -> bool {
        true
    }
}

#[derive(Default)]
struct Turn {
    /// When the usage limit that it has met passes.
    limit_resets: Option<Timestamp>,
    /// The ids of the denied calls that need no further report when the result lists them.
    known_denials: HashSet<String>,
}

impl Reader for Turn {
    fn read_line(&mut self, line: &Value, report: &mut TurnReport) {
        match line["type"].as_str() {
            Some("system") => self.read_system(line, report),
            Some("assistant") => read_answer(line, report),
            Some("user") => self.read_tool_results(line, report),
            Some("rate_limit_event") => {
                let limit = &line["rate_limit_info"];
                let seconds = if limit["status"] == "rejected" { limit["resetsAt"].as_i64() } else { None };
                self.limit_resets = seconds.and_then(|seconds| Timestamp::from_second(seconds).ok());
            }
            Some("result") => self.read_result(line, report),
            _ => {}
        }
    }

    /// A turn that is cut short prints no usage, but its transcript has it.
    fn after_exit(&mut self, turn: &TurnFacts, _: Option<i32>, report: &mut TurnReport) {
        if report.has_result {
            return;
        }
        let Some(session) = &report.session else { return };
        let projects = records::entries(config_dir("CLAUDE_CONFIG_DIR", ".claude").join("projects"));
        let mut transcripts = projects.map(|project| project.join(format!("{session}.jsonl")));
        if let Some(transcript) = transcripts.find(|file| records::has_changed(file, turn.started)) {
            let used = usage_by_totals(&transcript, turn.started);
            report.usage = used.or_else(|| usage_by_messages(&transcript, turn.started)).or(report.usage);
        }
    }
}

impl Turn {
    fn read_system(&mut self, line: &Value, report: &mut TurnReport) {
        match line["subtype"].as_str() {
            Some("init") => report.set_session(&line["session_id"]),
            Some("api_retry") => {
                let status = line["error_status"].as_u64();
                let kind = line["error"].as_str().unwrap_or("error").replace('_', " ");
                let message = status.map_or("the API cannot be reached".into(), |status| format!("{status} {kind}"));
                let delay = SignedDuration::from_millis(line["retry_delay_ms"].as_i64().unwrap_or(0));
                let until = Timestamp::now().checked_add(delay).ok();
                report.retry(Trouble { until, ..Trouble::of_api(status, &message) });
            }
            Some("permission_denied") => {
                let Some(call) = report.end_call(&line["tool_use_id"]) else { return };
                self.note_denial(&line["tool_use_id"]);
                match line["decision_reason_type"].as_str() {
                    Some("hook") => {}
                    Some("rule") => report.refuse(call.forbidden()),
                    _ => report.refuse(call),
                }
            }
            _ => {}
        }
    }

    fn read_tool_results(&mut self, line: &Value, report: &mut TurnReport) {
        for block in list(&line["message"]["content"]) {
            report.end_call(&block["tool_use_id"]);
        }
        // A hook refuses for a reason of its own, such as a pause, and not for want of a permission.
        for call in list(&line["tool_result_meta"]).filter(|call| call["refused_by"] == "hook") {
            self.note_denial(&call["id"]);
        }
    }

    /// Returns whether the denial is new.
    fn note_denial(&mut self, id: &Value) -> bool {
        let Some(id) = id.as_str() else { return true };
        self.known_denials.len() < MAX_DENIALS && self.known_denials.insert(one_line(id))
    }

    fn read_result(&mut self, line: &Value, report: &mut TurnReport) {
        report.has_result = true;
        // `usage` leaves out subagents, and `total_cost_usd` includes the conversation's earlier turns.
        match line.get("model_usage_since_last_result") {
            Some(models) => report.add_usage(usage_of_models(models)),
            None if line["usage"].is_object() => report.add_usage(usage_of_message(&line["usage"])),
            None => {}
        }
        for denial in list(&line["permission_denials"]) {
            if self.note_denial(&denial["tool_use_id"]) {
                report.refuse(ToolCall::new(&denial["tool_name"], &denial["tool_input"]));
            }
        }
        let texts = [&line["errors"][0], &line["result"], &line["subtype"]];
        let message = texts.into_iter().find_map(Value::as_str).unwrap_or("it gave no reason");
        if line["is_error"] == true {
            report.fail(self.trouble(line, message));
        } else if !report.has_answered && line["result"].is_string() {
            // A hook of the user's has blocked the prompt.
            report.fail(Trouble::new(Cause::Unknown, &format!("the model did not answer: {message}")));
        }
    }

    fn trouble(&self, result: &Value, message: &str) -> Trouble {
        let mut trouble = Trouble::of_api(result["api_error_status"].as_u64(), message);
        if matches!(result["terminal_reason"].as_str(), Some("prompt_too_long" | "blocking_limit")) {
            trouble.cause = Cause::TooLong;
        } else if message.starts_with("No conversation found") {
            trouble.cause = Cause::LostSession;
        } else if self.limit_resets.is_some() && matches!(trouble.cause, Cause::RateLimit | Cause::UsageLimit) {
            trouble.cause = Cause::UsageLimit;
            trouble.until = self.limit_resets;
        }
        trouble
    }
}

fn read_answer(line: &Value, report: &mut TurnReport) {
    // Claude Code makes up an answer of its own to show an error.
    if line["message"]["model"] == "<synthetic>" {
        return;
    }
    report.note_answer();
    for block in list(&line["message"]["content"]) {
        match block["type"].as_str() {
            Some("text") => report.note_words(block["text"].as_str().unwrap_or_default()),
            Some("tool_use") => report.begin_call(&block["id"], ToolCall::new(&block["name"], &block["input"])),
            _ => {}
        }
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn usage_of_message(figures: &Value) -> ClientUsage {
    let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    usage::tokens(figures, &input, &["output_tokens"])
}

fn usage_of_models(models: &Value) -> ClientUsage {
    let input = ["inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens"];
    let mut total = ClientUsage::default();
    for model in models.as_object().into_iter().flat_map(|models| models.values()) {
        let micro_dollars = usage::micro_dollars(&model["costUSD"]);
        total =
            usage::sum(Some(total), ClientUsage { micro_dollars, ..usage::tokens(model, &input, &["outputTokens"]) });
    }
    total
}

/// When Claude Code is asked to end, it writes the conversation's totals, with their price.
fn usage_by_totals(transcript: &Path, since: Timestamp) -> Option<ClientUsage> {
    let mut before = ClientUsage::default();
    let mut after = None;
    let mut is_in_turn = false;
    for line in records::read(transcript) {
        is_in_turn |= records::is_since(&line, since);
        if line["type"] != "cost-state" {
            continue;
        }
        let totals = usage_of_models(&line["modelUsage"]);
        if is_in_turn {
            after = Some(totals);
        } else {
            before = totals;
        }
    }
    Some(usage::increase(after?, before))
}

/// When it is killed, there are only the tokens of each message.
fn usage_by_messages(transcript: &Path, since: Timestamp) -> Option<ClientUsage> {
    let subagents = records::entries(transcript.with_extension("").join("subagents"));
    records::usage_of_messages(subagents.chain([transcript.to_owned()]), since, |line| {
        let message = &line["message"];
        Some((&message["id"], usage_of_message(message.get("usage")?)))
    })
}
