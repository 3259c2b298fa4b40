//! Cursor. This file follows its documentation, and has not been run against the client.

use serde_json::{Value, json};

use crate::clients::client::Client;
use crate::clients::event::{HookEvent, HookPoint};
use crate::clients::hooks::Hooks;
use crate::clients::profile::{CallBehaviour, HookFormat, Profile, SettingsFormat};

pub const CLIENT: Client = Client { profile: &PROFILE, hooks: &Cursor, headless: None };

const PROFILE: Profile = Profile {
    name: "cursor",
    mcp_name: "cursor",
    server_file: ".cursor/mcp.json",
    hook_file: ".cursor/hooks.json",
    events: &[
        ("sessionStart", HookPoint::SessionStart),
        ("beforeSubmitPrompt", HookPoint::Prompt),
        ("postToolUse", HookPoint::AfterTool),
        ("stop", HookPoint::Stop),
    ],
    approvals: &["Reload the window, and enable the server in Cursor's MCP settings."],
    format: SettingsFormat {
        allows_comments: true,
        needs_version: true,
        hooks: HookFormat::Entries(|_, command| json!({ "command": command })),
        ..SettingsFormat::USUAL
    },
    calls: CallBehaviour { longest_wait: Some(50.0), ..CallBehaviour::USUAL },
    has_threads: true,
    drops_output_on_clear: false,
};

struct Cursor;

impl Hooks for Cursor {
    fn output(&self, _: &HookEvent, point: HookPoint, text: &str) -> Option<Value> {
        match point {
            HookPoint::Prompt => None,
            HookPoint::Stop => Some(json!({ "followup_message": text })),
            _ => Some(json!({ "additional_context": text })),
        }
    }
}
