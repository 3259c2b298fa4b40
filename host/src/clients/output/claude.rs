//! What Claude Code prints.

use serde_json::Value;

use super::{Output, TurnReport};

pub struct Claude;

impl Output for Claude {
    fn read_line(&self, line: &Value, report: &mut TurnReport) {
        match line["type"].as_str() {
            Some("system") if line["subtype"] == "init" => report.set_session(&line["session_id"]),
            Some("assistant") => report.has_answered = true,
            Some("result") => {
                let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
                report.add_tokens(&line["usage"], &input, &["output_tokens"]);
                if line["is_error"] == true {
                    report.set_error(line.pointer("/errors/0").unwrap_or(&line["result"]));
                }
            }
            _ => {}
        }
    }

    fn lost_session_message(&self) -> Option<&'static str> {
        Some("No conversation found")
    }
}
