//! What OpenCode prints.

use serde_json::Value;

use super::{Output, TurnReport};

pub struct OpenCode;

impl Output for OpenCode {
    fn read_line(&self, line: &Value, report: &mut TurnReport) {
        report.set_session(&line["sessionID"]);
        match line["type"].as_str() {
            Some("step_finish") => {
                report.has_answered = true;
                let input = ["input", "cache/read", "cache/write"];
                report.add_tokens(&line["part"]["tokens"], &input, &["output", "reasoning"]);
            }
            Some("error") => report.set_error(line.pointer("/error/data/message").unwrap_or(&line["error"])),
            _ => {}
        }
    }

    fn lost_session_message(&self) -> Option<&'static str> {
        Some("Session not found")
    }
}
