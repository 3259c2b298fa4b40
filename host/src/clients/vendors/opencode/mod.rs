//! OpenCode. It has no hooks of its own, so a plugin runs ours.

use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::common::patched_paths;
use crate::clients::client::Client;
use crate::clients::config;
use crate::clients::event::{HookEvent, HookPoint};
use crate::clients::headless::{Headless, TurnSetup};
use crate::clients::hooks::Hooks;
use crate::clients::output::{self, Output};
use crate::clients::profile::{CallBehaviour, HookFormat, Profile, SettingsFormat};
use crate::platform::Process;

const PLUGIN: &str = include_str!("hooks.js");
const CONFIG_VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";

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

fn plugin_source(before_tool: &str, otherwise: &str) -> String {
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

impl Headless for OpenCode {
    fn command(&self, turn: &TurnSetup) -> Result<Command> {
        let plugin = turn.scratch_dir.join("opencode.js");
        fs::write(&plugin, turn.settings(&PROFILE, PROFILE.hook_file, "")?)?;

        let user_settings = env::var(CONFIG_VARIABLE).unwrap_or_default();
        let with_server = turn
            .settings(&PROFILE, PROFILE.server_file, &user_settings)
            .with_context(|| format!("cannot use {CONFIG_VARIABLE}"))?;
        let mut settings = config::to_value(&PROFILE, &with_server)?;
        let mut plugins = settings["plugin"].as_array().cloned().unwrap_or_default();
        plugins.push(plugin.to_string_lossy().into());
        settings["plugin"] = plugins.into();
        // A single word here is the user's rule for every tool, and is left as it is.
        if !settings["permission"].is_string() {
            settings["permission"]["agent-rooms_*"] = "allow".into();
        }

        let mut command = Command::new("opencode");
        command.env(CONFIG_VARIABLE, settings.to_string());
        command.args(["run", "--format", "json"]);
        command.args(turn.session_arguments("--session"));
        command.args(&turn.options.arguments);
        Ok(command)
    }

    fn output_format(&self) -> &'static dyn Output {
        &output::opencode::OpenCode
    }
}
