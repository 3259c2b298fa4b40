//! OpenCode. It has no hooks of its own, so a plugin runs ours.

mod headless;

use std::time::Duration;

use serde_json::{Value, json};

pub use self::headless::make_it_ask;
use super::common::patched_paths;
use crate::clients::client::Client;
use crate::clients::event::{HookEvent, HookPoint};
use crate::clients::hooks::Hooks;
use crate::clients::profile::{CallBehaviour, HookFormat, Profile, SettingsFormat};
use crate::platform::Process;

const PLUGIN: &str = include_str!("hooks.js");

pub const CLIENT: Client = Client { profile: &PROFILE, hooks: &OpenCode, headless: Some(&OpenCode) };

const PROFILE: Profile = Profile {
    name: "opencode",
    mcp_name: "opencode",
    server_file: "opencode.json",
    hook_file: ".opencode/plugins/agent-rooms.js",
    events: &[
        ("SessionStart", HookPoint::SessionStart),
        ("Prompt", HookPoint::Prompt),
        ("BeforeTool", HookPoint::BeforeTool),
        ("AfterTool", HookPoint::AfterTool),
        ("Stop", HookPoint::Stop),
    ],
    approvals: &["OpenCode asks for nothing. With --pure it loads no plugin, so it gets mail only by asking for it."],
    format: SettingsFormat {
        allows_comments: true,
        allows_trailing_commas: true,
        allows_byte_order_mark: true,
        servers_key: "mcp",
        server_entry: |launch| json!({ "type": "local", "command": launch.words() }),
        hooks: HookFormat::Plugin(plugin_source),
        ..SettingsFormat::USUAL
    },
    // It cancels every call that has finished, a tenth of a second or more later, although it has kept the reply.
    calls: CallBehaviour { cancellation_window: Some(Duration::from_millis(5)), ..CallBehaviour::USUAL },
    has_threads: false,
    drops_output_on_clear: false,
};

fn plugin_source(before_tool: &[&str], otherwise: &[&str]) -> String {
    let commands = json!({ "beforeTool": before_tool, "otherwise": otherwise });
    PLUGIN.replacen("const COMMANDS = {};", &format!("const COMMANDS = {commands};"), 1)
}

struct OpenCode;

impl Hooks for OpenCode {
    fn output(&self, _: &HookEvent, _: HookPoint, text: &str) -> Option<Value> {
        Some(json!({ "text": text }))
    }

    fn refusal(&self, reason: &str) -> Option<Value> {
        Some(json!({ "refusal": reason }))
    }

    fn edited_paths(&self, event: &HookEvent) -> Vec<String> {
        let mut paths = Vec::from_iter(event.argument(&["write", "edit", "multiedit"], "filePath"));
        paths.extend(patched_paths(&event.argument(&["apply_patch"], "patchText").unwrap_or_default()));
        paths
    }

    fn can_idle(&self, client: Option<Process>) -> bool {
        !client.is_some_and(|client| client.has_argument("run"))
    }
}
