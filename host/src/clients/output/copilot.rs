//! What Copilot CLI prints.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::{Output, TurnReport};

/// The file in the scratch directory to which it is told to write what it has used.
pub const USAGE_FILE: &str = "usage.json";

pub struct Copilot;

impl Output for Copilot {
    fn read_line(&self, line: &Value, report: &mut TurnReport) {
        match line["type"].as_str() {
            Some("assistant.message") => report.has_answered = true,
            Some("session.error") => report.set_error(&line["data"]["message"]),
            _ => {}
        }
    }

    fn read_files(&self, scratch_dir: &Path, report: &mut TurnReport) {
        let json = fs::read(scratch_dir.join(USAGE_FILE)).unwrap_or_default();
        let usage: Value = serde_json::from_slice(&json).unwrap_or_default();
        let Some(models) = usage["modelMetrics"].as_object() else { return };
        for model in models.values() {
            report.counts_whole_session = true;
            report.add_tokens(&model["usage"], &["inputTokens"], &["outputTokens"]);
        }
    }
}
