//! What Gemini CLI prints.

use serde_json::Value;

use super::{Output, TrustRequest, TurnReport};

pub struct Gemini;

impl Output for Gemini {
    fn read_line(&self, line: &Value, report: &mut TurnReport) {
        match line["type"].as_str() {
            Some("init") => report.set_session(&line["session_id"]),
            Some("result") if line["status"] == "success" => {
                report.has_answered = true;
                report.add_tokens(&line["stats"], &["input_tokens"], &["output_tokens"]);
            }
            Some("result") => report.set_error(&line["error"]["message"]),
            _ => {}
        }
    }

    fn lost_session_message(&self) -> Option<&'static str> {
        Some("Error resuming session")
    }

    fn trust_request(&self) -> Option<TrustRequest> {
        Some(TrustRequest {
            message: "not running in a trusted directory",
            remedy: "Start gemini there once, and trust the folder or its parent.",
        })
    }
}
