//! What Codex prints.

use serde_json::Value;

use super::{Output, TrustRequest, TurnReport};

pub struct Codex;

impl Output for Codex {
    fn read_line(&self, line: &Value, report: &mut TurnReport) {
        match line["type"].as_str() {
            Some("thread.started") => report.set_session(&line["thread_id"]),
            Some("turn.completed") => {
                report.has_answered = true;
                report.counts_whole_session = true;
                report.add_tokens(&line["usage"], &["input_tokens"], &["output_tokens"]);
            }
            Some("turn.failed") => report.set_error(&line["error"]["message"]),
            _ => {}
        }
    }

    fn lost_session_message(&self) -> Option<&'static str> {
        Some("no rollout found")
    }

    fn trust_request(&self) -> Option<TrustRequest> {
        Some(TrustRequest {
            message: "Not inside a trusted directory",
            remedy: "Run git init there, or start codex there once and trust the folder.",
        })
    }
}
