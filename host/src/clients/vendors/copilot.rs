//! Copilot CLI.

use std::fs;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Event, Hooks, Moment, Vendor};
use crate::clients::headless::{Headless, Report, Start};

const USAGE_FILE: &str = "usage.json";

pub struct Copilot;

impl Vendor for Copilot {
    fn mcp_name(&self) -> &'static str {
        "copilot"
    }
}

impl Hooks for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    /// It reads `.mcp.json` too, but removing our entry there would take Claude Code's.
    fn server_file(&self) -> &'static str {
        ".github/mcp.json"
    }

    fn hook_file(&self) -> &'static str {
        ".github/hooks/agent-rooms.json"
    }

    /// Under these names its events have the fields and the tool names of Claude Code's.
    fn events(&self) -> &'static [(&'static str, Moment)] {
        super::claude::Claude.events()
    }

    fn approvals(&self) -> &'static [&'static str] {
        &[
            "At a terminal, Copilot CLI asks you to trust the folder, then to allow each of our tools.",
            "Without one (copilot -p), add --trust-folder --allow-tool=agent-rooms, or it has neither server nor hooks.",
        ]
    }

    fn has_version(&self) -> bool {
        true
    }

    fn hook_entry(&self, _: Moment, command: &str) -> Value {
        json!({ "type": "command", "command": command })
    }

    fn headless(&self) -> Option<&dyn Headless> {
        Some(self)
    }

    fn refusal(&self, reason: &str) -> Option<Value> {
        Some(json!({ "permissionDecision": "deny", "permissionDecisionReason": reason }))
    }

    fn edited_paths(&self, event: &Event) -> Vec<String> {
        let patched = event.whole_input().map(|patch| super::patched_paths(&patch)).unwrap_or_default();
        event.argument(&["Write", "Edit"], "path").into_iter().chain(patched).collect()
    }

    fn finds_tools(&self, tool: &str) -> bool {
        tool.starts_with("tool_search")
    }

    fn output(&self, _: &Event, moment: Moment, text: &str) -> Option<Value> {
        match moment {
            Moment::SessionEnd => None,
            Moment::Stop => Some(json!({ "decision": "block", "reason": text })),
            _ => Some(json!({ "additionalContext": text })),
        }
    }
}

impl Headless for Copilot {
    fn command(&self, start: &Start) -> Result<Command> {
        let (plugin, usage) = (start.dir.join("copilot"), start.dir.join(USAGE_FILE));
        fs::create_dir_all(&plugin)?;
        fs::write(plugin.join("plugin.json"), json!({ "name": "agent-rooms", "hooks": "hooks.json" }).to_string())?;
        fs::write(plugin.join("hooks.json"), start.settings(self.hook_file(), "")?)?;
        fs::write(&usage, "")?;
        let mut command = Command::new("copilot");
        command.args(["--output-format", "json", "--allow-tool=agent-rooms", "--no-ask-user"]);
        command.args(["--additional-mcp-config", &start.settings(self.server_file(), "")?]);
        command.arg("--plugin-dir").arg(plugin).arg("--usage-output-file").arg(usage);
        command.args(start.session.iter().flat_map(|session| ["--session-id", session])).args(start.arguments);
        Ok(command)
    }

    /// It tells its session only at the end, which a turn that is killed never reaches.
    fn takes_our_session_id(&self) -> bool {
        true
    }

    fn read(&self, event: &Value, report: &mut Report) {
        match event["type"].as_str() {
            Some("assistant.message") => report.has_answered = true,
            Some("session.error") => report.fail(&event["data"]["message"]),
            _ => {}
        }
    }

    fn read_files(&self, start: &Start, report: &mut Report) {
        let usage: Value =
            serde_json::from_slice(&fs::read(start.dir.join(USAGE_FILE)).unwrap_or_default()).unwrap_or_default();
        for model in usage["modelMetrics"].as_object().into_iter().flat_map(|models| models.values()) {
            report.counts_whole_session = true;
            report.count(&model["usage"], &["inputTokens"], &["outputTokens"]);
        }
    }
}
