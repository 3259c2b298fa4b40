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
        ("preToolUse", HookPoint::BeforeTool),
        ("postToolUse", HookPoint::AfterTool),
        ("postToolUseFailure", HookPoint::AfterTool),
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
    fn output(&self, event: &HookEvent, point: HookPoint, text: &str) -> Option<Value> {
        match point {
            HookPoint::Prompt => None,
            // Nothing says that the model is shown our text after a call that never ran, so the mail stays unread.
            HookPoint::AfterTool if event.was_refused() => None,
            HookPoint::Stop => Some(json!({ "followup_message": text })),
            _ => Some(json!({ "additional_context": text })),
        }
    }

    /// Older copies of the documentation give this hook no output.
    fn may_drop_output(&self, event: &HookEvent) -> bool {
        event.hook_event_name == "postToolUseFailure"
    }

    fn refusal(&self, reason: &str) -> Option<Value> {
        Some(json!({ "permission": "deny", "agent_message": reason, "user_message": reason }))
    }

    /// Cursor counts empty output as a failed hook. `"permission": "allow"` might skip its own question to the user.
    fn no_objection(&self) -> Option<Value> {
        Some(json!({}))
    }

    /// Hooks see every edit as `Write`. The name of its argument is not documented, and others have reported both.
    fn edited_paths(&self, event: &HookEvent) -> Vec<String> {
        ["file_path", "path"].into_iter().filter_map(|name| event.argument(&["Write", "Delete"], name)).collect()
    }
}
