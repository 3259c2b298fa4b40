//! OpenCode. It has no hooks, so a plugin runs ours.

use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Event, Hooks, Launch, Moment, Vendor};
use crate::clients::headless::{Headless, Report, Start};
use crate::platform::Process;

const PLUGIN: &str = include_str!("opencode.js");
const CONFIG_VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";

pub struct OpenCode;

impl Vendor for OpenCode {
    fn mcp_name(&self) -> &'static str {
        "opencode"
    }

    /// It cancels every call that has finished, a tenth of a second or more later.
    fn crossing(&self) -> Duration {
        Duration::from_millis(5)
    }
}

impl Hooks for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn server_file(&self) -> &'static str {
        "opencode.json"
    }

    fn hook_file(&self) -> &'static str {
        ".opencode/plugins/agent-rooms.js"
    }

    fn events(&self) -> &'static [(&'static str, Moment)] {
        &[
            ("SessionStart", Moment::SessionStart),
            ("Prompt", Moment::Prompt),
            ("BeforeTool", Moment::BeforeTool),
            ("AfterTool", Moment::AfterTool),
            ("Stop", Moment::Stop),
        ]
    }

    fn approvals(&self) -> &'static [&'static str] {
        &["OpenCode asks for nothing. With --pure it loads no plugin, and so gets no mail unasked."]
    }

    fn allows_comments(&self) -> bool {
        true
    }

    fn allows_trailing_commas(&self) -> bool {
        true
    }

    fn servers_key(&self) -> &'static str {
        "mcp"
    }

    fn server_entry(&self, launch: &Launch) -> Value {
        json!({ "type": "local", "command": Vec::from_iter([&launch.program].into_iter().chain(&launch.flags)) })
    }

    fn plugin(&self, before_tool: &str, otherwise: &str) -> Option<String> {
        let commands = json!({ "beforeTool": before_tool, "otherwise": otherwise });
        Some(PLUGIN.replacen("const COMMANDS = {};", &format!("const COMMANDS = {commands};"), 1))
    }

    fn headless(&self) -> Option<&dyn Headless> {
        Some(self)
    }

    fn refusal(&self, reason: &str) -> Option<Value> {
        Some(json!({ "refusal": reason }))
    }

    fn edited_paths(&self, event: &Event) -> Vec<String> {
        let patched = super::patched_paths(&event.argument(&["apply_patch"], "patchText").unwrap_or_default());
        event.argument(&["write", "edit", "multiedit"], "filePath").into_iter().chain(patched).collect()
    }

    fn output(&self, _: &Event, _: Moment, text: &str) -> Option<Value> {
        Some(json!({ "text": text }))
    }

    fn can_idle(&self, client: Option<Process>) -> bool {
        !client.is_some_and(|client| client.has_argument("run"))
    }
}

impl Headless for OpenCode {
    fn command(&self, start: &Start) -> Result<Command> {
        let plugin = start.dir.join("opencode.js");
        fs::write(&plugin, start.settings(self.hook_file(), "")?)?;
        let theirs = env::var(CONFIG_VARIABLE).unwrap_or_default();
        let config =
            start.settings(self.server_file(), &theirs).with_context(|| format!("cannot use {CONFIG_VARIABLE}"))?;
        let mut config = crate::clients::config::json::value(&config, start.client)?;
        let plugins = config["plugin"].as_array().into_iter().flatten().cloned();
        config["plugin"] = plugins.chain([plugin.to_string_lossy().into()]).collect();
        if !config["permission"].is_string() {
            config["permission"]["agent-rooms_*"] = "allow".into();
        }
        let mut command = Command::new("opencode");
        command.env(CONFIG_VARIABLE, config.to_string()).args(["run", "--format", "json"]);
        command.args(start.session.iter().flat_map(|session| ["--session", session])).args(start.arguments);
        Ok(command)
    }

    fn read(&self, event: &Value, report: &mut Report) {
        report.set_session(&event["sessionID"]);
        match event["type"].as_str() {
            Some("step_finish") => {
                report.has_answered = true;
                report.count(
                    &event["part"]["tokens"],
                    &["input", "cache/read", "cache/write"],
                    &["output", "reasoning"],
                );
            }
            Some("error") => report.fail(event.pointer("/error/data/message").unwrap_or(&event["error"])),
            _ => {}
        }
    }

    fn lost_session(&self) -> Option<&'static str> {
        Some("Session not found")
    }
}
