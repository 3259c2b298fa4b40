//! How to read what a client prints when it runs without a terminal.

pub mod claude;
pub mod codex;
pub mod copilot;
pub mod gemini;
pub mod opencode;

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub trait Output: Sync {
    /// Adds what one line of the client's output says to `report`.
    fn read_line(&self, line: &Value, report: &mut TurnReport);

    /// Adds what the client has left in the turn's scratch directory to `report`.
    fn read_files(&self, _scratch_dir: &Path, _report: &mut TurnReport) {}

    /// Part of what the client says when it cannot find the session that it was asked to resume.
    fn lost_session_message(&self) -> Option<&'static str> {
        None
    }

    fn trust_request(&self) -> Option<TrustRequest> {
        None
    }
}

/// How a client refuses to run in a directory that its user has not trusted.
pub struct TrustRequest {
    /// Part of what it says then.
    pub message: &'static str,
    /// What the user must do.
    pub remedy: &'static str,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

/// What a client has said about a turn.
#[derive(Default)]
pub struct TurnReport {
    pub session: Option<String>,
    pub has_answered: bool,
    pub error: Option<String>,
    pub tokens: Option<Tokens>,
    /// Whether `tokens` include those of the session's earlier turns.
    pub counts_whole_session: bool,
}

impl TurnReport {
    /// Keeps the first id, because a later one may be a subagent's.
    pub fn set_session(&mut self, id: &Value) {
        if self.session.is_none() {
            self.session = id.as_str().map(String::from);
        }
    }

    pub fn set_error(&mut self, error: &Value) {
        self.error = Some(error.as_str().map_or_else(|| error.to_string(), String::from));
    }

    /// Adds up the numbers in `usage` at the given paths, such as `cache/read`.
    pub fn add_tokens(&mut self, usage: &Value, input_paths: &[&str], output_paths: &[&str]) {
        let number_at = |path: &&str| usage.pointer(&format!("/{path}"))?.as_u64();
        let tokens = self.tokens.get_or_insert_default();
        tokens.input += input_paths.iter().filter_map(number_at).sum::<u64>();
        tokens.output += output_paths.iter().filter_map(number_at).sum::<u64>();
    }
}
