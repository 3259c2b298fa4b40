//! Claude Code.

mod conflicts;
mod headless;

use std::env;
use std::path::Path;

use serde_json::{Value, json};

use super::common::{additional_context, permission_denied};
use crate::clients::client::Client;
use crate::clients::event::{HookEvent, HookPoint};
use crate::clients::hooks::{Hooks, WATCH_TIMEOUT, WakeMethod};
use crate::clients::launch::Launch;
use crate::clients::profile::{CallBehaviour, HookFormat, Profile, SettingsFormat};
use crate::clients::transcript;
use crate::platform::Process;

/// How much of a transcript's end is searched for the last message.
const TRANSCRIPT_TAIL_BYTES: u64 = 64 << 10;

pub const CLIENT: Client = Client { profile: &PROFILE, hooks: &Claude, headless: Some(&Claude) };

pub const PROFILE: Profile = Profile {
    name: "claude",
    mcp_name: "claude-code",
    server_file: ".mcp.json",
    hook_file: ".claude/settings.json",
    events: &[
        ("SessionStart", HookPoint::SessionStart),
        ("UserPromptSubmit", HookPoint::Prompt),
        ("PreToolUse", HookPoint::BeforeTool),
        ("PostToolUse", HookPoint::AfterTool),
        ("PostToolUseFailure", HookPoint::AfterTool),
        ("Stop", HookPoint::Stop),
        ("SessionEnd", HookPoint::SessionEnd),
    ],
    approvals: &[
        "At a terminal, Claude Code asks you to trust the folder, then to approve the server. Both default to no.",
        "Without one (claude -p), add --allowedTools mcp__agent-rooms, or every call is refused.",
    ],
    format: SettingsFormat {
        allows_byte_order_mark: true,
        hooks: HookFormat::Entries(hook_entry),
        ..SettingsFormat::USUAL
    },
    // It moves a long call to the background, and submits the reply as a prompt.
    calls: CallBehaviour { delivers_late_replies: true, ..CallBehaviour::USUAL },
    has_threads: false,
    drops_output_on_clear: false,
};

fn hook_entry(point: HookPoint, command: &str) -> Value {
    let mut hooks = vec![json!({ "type": "command", "command": command })];
    // A session is also idle before its first prompt and after Esc. Neither has an event, so watchers start earlier.
    if matches!(point, HookPoint::SessionStart | HookPoint::Prompt | HookPoint::Stop) {
        hooks.push(json!({
            "type": "command",
            "command": Launch::watch_command(command),
            "asyncRewake": true,
            "timeout": WATCH_TIMEOUT.as_secs(),
        }));
    }
    json!({ "hooks": hooks })
}

struct Claude;

impl Hooks for Claude {
    fn output(&self, event: &HookEvent, point: HookPoint, text: &str) -> Option<Value> {
        match point {
            HookPoint::SessionEnd => None,
            _ => Some(additional_context(event, text)),
        }
    }

    fn refusal(&self, reason: &str) -> Option<Value> {
        Some(permission_denied(reason))
    }

    fn edited_paths(&self, event: &HookEvent) -> Vec<String> {
        let path = event.argument(&["Write", "Edit", "MultiEdit"], "file_path");
        Vec::from_iter(path.or_else(|| event.argument(&["NotebookEdit"], "notebook_path")))
    }

    fn is_tool_search(&self, tool: &str) -> bool {
        tool == "ToolSearch"
    }

    /// Copilot and Cursor run Claude Code's hooks too. A Claude Code that was started from Copilot's shell inherits
    /// Copilot's variable, so a matching session id decides first.
    fn is_from_other_client(&self, event: &HookEvent) -> bool {
        let is_own_session = env::var("CLAUDE_CODE_SESSION_ID").is_ok_and(|id| event.session() == Some(&id));
        !is_own_session && (env::var_os("COPILOT_CLI").is_some() || event.has_fields_that_claude_lacks())
    }

    fn can_idle(&self, _: Option<Process>) -> bool {
        match env::var("CLAUDE_CODE_SESSION_ATTENDED") {
            Ok(attended) => attended != "0",
            Err(_) => !env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|entry| entry.starts_with("sdk")),
        }
    }

    fn wake_method(&self, _: &HookEvent, _: Option<Process>) -> WakeMethod {
        WakeMethod::ExitWithMail
    }

    fn was_interrupted(&self, path: &Path) -> bool {
        let tail = transcript::lines_from(path, transcript::size(path).saturating_sub(TRANSCRIPT_TAIL_BYTES));
        let last_message = tail.filter(|line| line.contains(r#""message":{"#)).last();
        last_message.is_some_and(|line| line.contains(r#""text":"[Request interrupted by user"#))
    }
}
