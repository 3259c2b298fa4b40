//! The `--json` flag, which chooses between output for programs and output for people.

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::escape;
use super::terminal::{print, print_json};
use crate::tools::wire;

#[derive(clap::Args, Clone, Copy)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl Format {
    /// Prints `record` as JSON, or else the text from `for_people`, which must already be escaped.
    pub fn print(self, record: impl Serialize, for_people: impl FnOnce() -> String) -> Result<()> {
        if self.json { print_json(&wire::to_json(&wire::to_value(record))) } else { print(&for_people()) }
    }

    /// Reports a change to a room that has no result other than its success.
    pub fn print_success(self, room: &str, for_people: &str) -> Result<()> {
        self.print(json!({ "success": true, "roomName": room }), || escape::line(for_people))
    }
}
