//! Cursor, from its documentation alone.

use serde_json::{Value, json};

use super::{Event, Hooks, Moment, Vendor};

pub struct Cursor;

impl Vendor for Cursor {
    fn mcp_name(&self) -> &'static str {
        "cursor"
    }

    fn longest_wait(&self) -> Option<f64> {
        Some(50.0)
    }
}

impl Hooks for Cursor {
    fn name(&self) -> &'static str {
        "cursor"
    }

    fn server_file(&self) -> &'static str {
        ".cursor/mcp.json"
    }

    fn hook_file(&self) -> &'static str {
        ".cursor/hooks.json"
    }

    fn events(&self) -> &'static [(&'static str, Moment)] {
        &[
            ("sessionStart", Moment::SessionStart),
            ("beforeSubmitPrompt", Moment::Prompt),
            ("postToolUse", Moment::AfterTool),
            ("stop", Moment::Stop),
        ]
    }

    fn approvals(&self) -> &'static [&'static str] {
        &["Reload the window, and enable the server in Cursor's MCP settings."]
    }

    fn allows_comments(&self) -> bool {
        true
    }

    fn has_version(&self) -> bool {
        true
    }

    fn hook_entry(&self, _: Moment, command: &str) -> Value {
        json!({ "command": command })
    }

    fn output(&self, _: &Event, moment: Moment, text: &str) -> Option<Value> {
        match moment {
            Moment::Prompt => None,
            Moment::Stop => Some(json!({ "followup_message": text })),
            _ => Some(json!({ "additional_context": text })),
        }
    }

    fn has_threads(&self) -> bool {
        true
    }
}
