//! Claude Code.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Event, Hooks, Moment, Vendor, Waking, additional_context, permission_denied};
use crate::clients::headless::{Headless, Report, Start};
use crate::hooks::WATCH_TIMEOUT;
use crate::platform::Process;
use crate::sessions::evidence::transcript_from;

const TRANSCRIPT_TAIL_BYTES: u64 = 64 << 10;

pub struct Claude;

impl Vendor for Claude {
    fn mcp_name(&self) -> &'static str {
        "claude-code"
    }

    /// It moves a long call to the background, and submits the reply as a prompt.
    fn delivers_late_replies(&self) -> bool {
        true
    }
}

impl Hooks for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn server_file(&self) -> &'static str {
        ".mcp.json"
    }

    fn hook_file(&self) -> &'static str {
        ".claude/settings.json"
    }

    fn events(&self) -> &'static [(&'static str, Moment)] {
        &[
            ("SessionStart", Moment::SessionStart),
            ("UserPromptSubmit", Moment::Prompt),
            ("PreToolUse", Moment::BeforeTool),
            ("PostToolUse", Moment::AfterTool),
            ("PostToolUseFailure", Moment::AfterTool),
            ("Stop", Moment::Stop),
            ("SessionEnd", Moment::SessionEnd),
        ]
    }

    fn approvals(&self) -> &'static [&'static str] {
        &[
            "At a terminal, Claude Code asks you to trust the folder, then to approve the server. Both default to no.",
            "Without one (claude -p), add --allowedTools mcp__agent-rooms, or every call is refused.",
        ]
    }

    fn hook_entry(&self, moment: Moment, command: &str) -> Value {
        let mut hooks = vec![json!({ "type": "command", "command": command })];
        // A session falls idle before its first prompt and after Esc too, with no event of its own.
        if matches!(moment, Moment::SessionStart | Moment::Prompt | Moment::Stop) {
            let (command, timeout) = (format!("{command} --watch"), WATCH_TIMEOUT.as_secs());
            hooks.push(json!({ "type": "command", "command": command, "asyncRewake": true, "timeout": timeout }));
        }
        json!({ "hooks": hooks })
    }

    fn headless(&self) -> Option<&dyn Headless> {
        Some(self)
    }

    fn refusal(&self, reason: &str) -> Option<Value> {
        Some(permission_denied(reason))
    }

    fn edited_paths(&self, event: &Event) -> Vec<String> {
        let path = event.argument(&["Write", "Edit", "MultiEdit"], "file_path");
        Vec::from_iter(path.or_else(|| event.argument(&["NotebookEdit"], "notebook_path")))
    }

    fn finds_tools(&self, tool: &str) -> bool {
        tool == "ToolSearch"
    }

    fn output(&self, event: &Event, moment: Moment, text: &str) -> Option<Value> {
        (moment != Moment::SessionEnd).then(|| additional_context(event, text))
    }

    /// Copilot and Cursor run these hooks too. Variables are inherited, so a matching session outranks them.
    fn is_impersonated(&self, event: &Event) -> bool {
        let is_own_session = env::var("CLAUDE_CODE_SESSION_ID").is_ok_and(|id| event.session() == Some(&id));
        !is_own_session && (env::var_os("COPILOT_CLI").is_some() || event.has_fields_that_claude_lacks())
    }

    fn can_idle(&self, _: Option<Process>) -> bool {
        match env::var("CLAUDE_CODE_SESSION_ATTENDED") {
            Ok(attended) => attended != "0",
            Err(_) => !env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|entry| entry.starts_with("sdk")),
        }
    }

    fn waking(&self, _: &Event, _: Option<Process>) -> Waking {
        Waking::ExitWithMail
    }

    fn was_interrupted(&self, transcript: &Path) -> bool {
        let size = transcript.metadata().map_or(0, |file| file.len());
        let lines = transcript_from(transcript, size.saturating_sub(TRANSCRIPT_TAIL_BYTES));
        let last_said = lines.filter(|line| line.contains(r#""message":{"#)).last();
        last_said.is_some_and(|line| line.contains(r#""text":"[Request interrupted by user"#))
    }
}

impl Headless for Claude {
    fn command(&self, start: &Start) -> Result<Command> {
        let mut command = Command::new("claude");
        command.args(["-p", "--output-format", "stream-json", "--verbose", "--allowedTools=mcp__agent-rooms"]);
        command.arg(format!("--mcp-config={}", start.settings(self.server_file(), "")?));
        command.args(["--settings", &start.settings(self.hook_file(), "")?]);
        command.args(start.session.iter().flat_map(|session| ["--resume", session])).args(start.arguments);
        Ok(command)
    }

    fn read(&self, event: &Value, report: &mut Report) {
        match event["type"].as_str() {
            Some("system") if event["subtype"] == "init" => report.set_session(&event["session_id"]),
            Some("assistant") => report.has_answered = true,
            Some("result") => {
                let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
                report.count(&event["usage"], &input, &["output_tokens"]);
                if event["is_error"] == true {
                    report.fail(event.pointer("/errors/0").unwrap_or(&event["result"]));
                }
            }
            _ => {}
        }
    }

    fn lost_session(&self) -> Option<&'static str> {
        Some("No conversation found")
    }
}
