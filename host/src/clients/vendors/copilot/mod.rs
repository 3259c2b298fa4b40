//! Copilot CLI.

mod headless;
mod narrowing;

use serde_json::{Value, json};

pub use self::narrowing::Narrowing;
use super::claude;
use super::common::patched_paths;
use crate::clients::client::Client;
use crate::clients::event::{HookEvent, HookPoint};
use crate::clients::hooks::Hooks;
use crate::clients::profile::{CallBehaviour, HookFormat, Profile, SettingsFormat};

pub const CLIENT: Client = Client { profile: &PROFILE, hooks: &Copilot, headless: Some(&Copilot) };

const PROFILE: Profile = Profile {
    name: "copilot",
    mcp_name: "copilot",
    // It reads `.mcp.json` too, but an entry there is shared with Claude Code, and removing one would remove both.
    server_file: ".github/mcp.json",
    hook_file: ".github/hooks/agent-rooms.json",
    // When its events are hooked by Claude Code's names, they have Claude Code's fields and tool names.
    events: claude::PROFILE.events,
    approvals: &[
        "At a terminal, Copilot CLI asks you to trust the folder, then to allow each of our tools.",
        "Without one (copilot -p), add --trust-folder --allow-tool=agent-rooms, or it has neither server nor hooks.",
    ],
    format: SettingsFormat {
        needs_version: true,
        hooks: HookFormat::Entries(|_, command| json!({ "type": "command", "command": command })),
        ..SettingsFormat::USUAL
    },
    calls: CallBehaviour::USUAL,
    has_threads: false,
    drops_output_on_clear: false,
};

struct Copilot;

impl Hooks for Copilot {
    fn output(&self, _: &HookEvent, point: HookPoint, text: &str) -> Option<Value> {
        match point {
            HookPoint::SessionEnd => None,
            HookPoint::Stop => Some(json!({ "decision": "block", "reason": text })),
            _ => Some(json!({ "additionalContext": text })),
        }
    }

    fn refusal(&self, reason: &str) -> Option<Value> {
        Some(json!({ "permissionDecision": "deny", "permissionDecisionReason": reason }))
    }

    fn edited_paths(&self, event: &HookEvent) -> Vec<String> {
        let mut paths = Vec::from_iter(event.argument(&["Write", "Edit"], "path"));
        paths.extend(patched_paths(&event.whole_input().unwrap_or_default()));
        paths
    }

    fn is_tool_search(&self, tool: &str) -> bool {
        tool.starts_with("tool_search")
    }
}
