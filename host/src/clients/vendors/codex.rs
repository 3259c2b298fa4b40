//! Codex.

use std::time::Duration;

use rmcp::model::JsonObject;
use serde_json::{Value, json};

use super::{Event, Hooks, Moment, TOOL_TIMEOUT, Thread, Vendor, additional_context, permission_denied};
use crate::clients::names::VARIABLE;
use crate::platform::Process;

/// Marks the process that runs the sessions of every terminal, in the environment of the first.
const DAEMON_FLAG: &str = "--managed-daemon";

pub struct Codex;

impl Vendor for Codex {
    fn mcp_name(&self) -> &'static str {
        "codex"
    }

    /// Its models call tools from a script, and may move on without the result of one that runs long.
    fn may_stop_listening_after(&self) -> Option<Duration> {
        Some(Duration::from_secs(5))
    }

    fn thread(&self, meta: &JsonObject) -> Option<Thread> {
        let thread = meta.get("threadId")?.as_str()?;
        let session = meta.get("x-codex-turn-metadata").and_then(|turn| turn["session_id"].as_str()).unwrap_or(thread);
        Some(Thread { session: session.into(), is_subagent: session != thread })
    }

    fn terminals_sharing(&self, process: Process) -> Option<Vec<(Process, Option<String>)>> {
        process.has_argument(DAEMON_FLAG).then(|| {
            let runs_alone = ["app-server", "exec", "e", "queue", "sandbox", "mcp-server", "--no-daemon"];
            let all = Process::running("codex", VARIABLE).into_iter();
            let sharing =
                all.filter(|(_, arguments, _)| !arguments.iter().any(|word| runs_alone.iter().any(|own| word == own)));
            sharing.map(|(terminal, _, name)| (terminal, name.filter(|name| !name.is_empty()))).collect()
        })
    }
}

impl Hooks for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn server_file(&self) -> &'static str {
        ".codex/config.toml"
    }

    fn hook_file(&self) -> &'static str {
        ".codex/hooks.json"
    }

    fn events(&self) -> &'static [(&'static str, Moment)] {
        &[
            ("SessionStart", Moment::SessionStart),
            ("UserPromptSubmit", Moment::Prompt),
            ("PreToolUse", Moment::BeforeTool),
            ("PostToolUse", Moment::AfterTool),
            ("Stop", Moment::Stop),
        ]
    }

    fn approvals(&self) -> &'static [&'static str] {
        &[
            "At a terminal, Codex asks you to trust the folder, then the hooks (also under /hooks).",
            "Without one (codex exec), it skips hooks that were never trusted, in silence: trust them at a terminal first.",
            "To give each terminal its own AGENT_COMM_AGENT_NAME, start each with codex --no-daemon.",
        ]
    }

    fn timeout(&self) -> Option<(&'static str, u64)> {
        Some(("tool_timeout_sec", TOOL_TIMEOUT.as_secs()))
    }

    fn refusal(&self, reason: &str) -> Option<Value> {
        Some(permission_denied(reason))
    }

    fn edited_paths(&self, event: &Event) -> Vec<String> {
        let patch = event.argument(&["apply_patch"], "command").unwrap_or_default();
        let headers = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
        let path = |line: &str| headers.iter().find_map(|header| Some(line.trim().strip_prefix(header)?.into()));
        patch.lines().filter_map(path).collect()
    }

    fn finds_tools(&self, tool: &str) -> bool {
        tool == "tool_search"
    }

    fn output(&self, event: &Event, moment: Moment, text: &str) -> Option<Value> {
        Some(match moment {
            Moment::Stop => json!({ "decision": "block", "reason": text }),
            _ => additional_context(event, text),
        })
    }

    fn has_threads(&self) -> bool {
        true
    }
}
