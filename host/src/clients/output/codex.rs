//! What Codex prints, and what it only records in the files of its threads.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::calls::ToolCall;
use super::report::TurnReport;
use super::text::one_line;
use super::trouble::{Cause, Trouble};
use super::usage::{self, ClientUsage};
use super::{Output, Reader, TurnFacts, records};
use crate::clients::user_settings::config_dir;

/// Codex has no event for a refusal. A command only fails inside its sandbox, and says one of these.
const SANDBOX_MESSAGES: [&str; 6] = [
    "read-only file system",
    "operation not permitted",
    "approval request failed",
    "rejected by user",
    "patch rejected",
    "blocked by policy",
];
/// A command that has succeeded was not refused, whatever it has printed.
const SUCCESS_MARKS: [&str; 2] = [r#""exit_code":0"#, "process exited with code 0"];

pub struct Codex;

impl Output for Codex {
    fn reader(&self) -> Box<dyn Reader> {
        Box::new(Codex)
    }

    fn login_advice(&self) -> &'static str {
        "Run codex login, or give it a valid API key."
    }

    fn trust_advice(&self) -> &'static str {
        "Run git init there, or start codex there once and trust the folder."
    }

    fn startup_messages(&self) -> &'static [(&'static str, Cause)] {
        &[("no rollout found", Cause::LostSession), ("Not inside a trusted directory", Cause::Untrusted)]
    }
}

impl Reader for Codex {
    fn read_line(&mut self, line: &Value, report: &mut TurnReport) {
        match line["type"].as_str() {
            Some("thread.started") => report.set_session(&line["thread_id"]),
            Some("item.started") => read_item(&line["item"], false, report),
            Some("item.completed") => read_item(&line["item"], true, report),
            Some("error") => {
                if let Some(message) = line["message"].as_str().filter(|text| text.starts_with("Reconnecting")) {
                    report.retry(Trouble::of_api(None, message));
                }
            }
            Some("turn.completed") => {
                report.has_result = true;
                report.counts_whole_session = true;
                report.usage = Some(tokens(&line["usage"]));
            }
            Some("turn.failed") => {
                report.has_result = true;
                report.fail(Trouble::of_api(None, line["error"]["message"].as_str().unwrap_or("it gave no reason")));
            }
            _ => {}
        }
    }

    /// It prints no usage for a turn that fails, and nothing at all for a command that its sandbox stops at once.
    fn after_exit(&mut self, turn: &TurnFacts, _: Option<i32>, report: &mut TurnReport) {
        let Some(session) = report.session.clone() else { return };
        let mut used = None;
        for file in thread_files(&session, turn.started) {
            read_thread(&file, turn.started, &mut used, report);
        }
        if used.is_some() {
            report.has_answered = true;
            report.counts_whole_session = false;
            report.usage = used;
        }
    }
}

fn read_item(item: &Value, is_complete: bool, report: &mut TurnReport) {
    let call = match item["type"].as_str() {
        // This is a warning of Codex's own.
        Some("error") | None => return,
        Some("command_execution") => {
            let command = without_shell(item["command"].as_str().unwrap_or_default());
            Some(ToolCall::new(&json!("bash"), &json!({ "command": command })))
        }
        Some("file_change") => Some(ToolCall::new(&json!("apply_patch"), &item["changes"][0])),
        Some("mcp_tool_call" | "collab_tool_call") => Some(ToolCall::new(&item["tool"], &item["arguments"])),
        Some("web_search") => Some(ToolCall::new(&item["type"], item)),
        Some(_) => None,
    };
    report.note_answer();
    if let Some(call) = call {
        report.begin_call(&item["id"], call);
    }
    if is_complete {
        report.end_call(&item["id"]);
        if item["type"] == "agent_message" {
            report.note_words(item["text"].as_str().unwrap_or_default());
        }
    }
}

/// Codex shows `ls` as `/bin/bash -lc ls`.
fn without_shell(command: &str) -> String {
    match shlex::split(command).as_deref() {
        Some([_, flag, script]) if flag == "-lc" || flag == "-c" => script.clone(),
        _ => command.into(),
    }
}

fn tokens(figures: &Value) -> ClientUsage {
    usage::tokens(figures, &["input_tokens"], &["output_tokens"])
}

/// The files of the session's own thread and of its subagents', as far as they have changed. They are kept in
/// `sessions/YEAR/MONTH/DAY`, by the day on which each began.
fn thread_files(session: &str, since: Timestamp) -> impl Iterator<Item = PathBuf> {
    let years = records::entries(config_dir("CODEX_HOME", ".codex").join("sessions"));
    let files = years.flat_map(records::entries).flat_map(records::entries).flat_map(records::entries);
    files.filter(move |file| {
        records::has_changed(file, since)
            && records::read(file).next().is_some_and(|head| head["payload"]["session_id"] == session)
    })
}

fn read_thread(file: &Path, since: Timestamp, used: &mut Option<ClientUsage>, report: &mut TurnReport) {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let mut calls: Vec<(Value, String)> = Vec::new();
    for line in records::read(file).filter(|line| records::is_since(line, since)) {
        let item = &line["payload"];
        // A subagent's file may begin with a copy of its parent's.
        let is_own = item["thread_id"].as_str().is_some_and(|thread| name.contains(thread));
        if line["type"] == "token_usage_record" && is_own {
            *used = Some(usage::sum(*used, tokens(&item["usage"])));
        }
        match item["type"].as_str() {
            Some("custom_tool_call" | "function_call") => calls.push((item["call_id"].clone(), describe_call(item))),
            Some("custom_tool_call_output" | "function_call_output") => {
                let Some(at) = calls.iter().position(|(id, _)| *id == item["call_id"]) else { continue };
                let (_, description) = calls.remove(at);
                // Codex has no permissions for single commands, so no `--allow` would help.
                if shows_refusal(&item["output"]) {
                    report.refuse(ToolCall { description, command: None });
                }
            }
            _ => {}
        }
    }
}

/// Newer models call tools from a script, so a command is looked for in its text: `exec_command({cmd: "ls"})`.
fn describe_call(call: &Value) -> String {
    let text = call["input"].as_str().or(call["arguments"].as_str()).unwrap_or_default();
    let commands = Vec::from_iter(text.split("cmd").skip(1).filter_map(|rest| {
        let value = rest.trim_start_matches('"').strip_prefix(':')?;
        serde_json::Deserializer::from_str(value).into_iter::<String>().next()?.ok()
    }));
    if !commands.is_empty() {
        return one_line(&commands.join("; "));
    }
    match text.split_once(" File: ") {
        Some((_, rest)) => one_line(&format!("apply_patch: {}", rest.split(['\n', '\\']).next().unwrap_or_default())),
        None => one_line(&format!("{}: {text}", call["name"].as_str().unwrap_or("a tool"))),
    }
}

fn shows_refusal(output: &Value) -> bool {
    if let Some(parts) = output.as_array() {
        return parts.iter().any(|part| shows_refusal(&part["text"]));
    }
    let text = output.as_str().unwrap_or_default().to_lowercase();
    SANDBOX_MESSAGES.iter().any(|message| text.contains(message))
        && !SUCCESS_MARKS.iter().any(|mark| text.contains(mark))
}
