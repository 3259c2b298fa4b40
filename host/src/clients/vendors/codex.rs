//! Codex.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use rmcp::model::JsonObject;
use serde_json::{Value, json};
use toml_edit::{Array, InlineTable};

use super::{Event, Hooks, Moment, TOOL_TIMEOUT, Thread, Vendor, Waking, additional_context, permission_denied};
use crate::clients::headless::{Headless, Report, Start};
use crate::hooks::WATCH_TIMEOUT;
use crate::platform::Process;
use crate::sessions::names::VARIABLE;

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

    fn hook_entry(&self, moment: Moment, command: &str) -> Value {
        let mut hooks = vec![json!({ "type": "command", "command": command })];
        if moment == Moment::Stop {
            let (command, timeout) = (format!("{command} --watch"), WATCH_TIMEOUT.as_secs());
            hooks.push(json!({ "type": "command", "command": command, "async": true, "timeout": timeout }));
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
        super::patched_paths(&event.argument(&["apply_patch"], "command").unwrap_or_default())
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

    fn can_idle(&self, client: Option<Process>) -> bool {
        !client.is_some_and(|client| client.has_argument("exec") || client.has_argument("e"))
    }

    fn waking(&self, event: &Event, client: Option<Process>) -> Waking {
        let mut queue = Command::new(client.and_then(Process::program).unwrap_or("codex".into()));
        queue.args(["queue", "--thread", event.session().unwrap_or_default(), "--message"]);
        Waking::Run(queue)
    }

    fn has_threads(&self) -> bool {
        true
    }
}

/// It gets no hooks from us, because it runs only those that its user has trusted.
impl Headless for Codex {
    fn command(&self, start: &Start) -> Result<Command> {
        let server = InlineTable::from_iter([
            ("command", toml_edit::Value::from(&start.launch.program)),
            ("args", Array::from_iter(&start.launch.flags).into()),
            ("env_vars", Array::from_iter(start.variables.iter().map(|(name, _)| *name)).into()),
            ("tool_timeout_sec", (TOOL_TIMEOUT.as_secs() as i64).into()),
            ("default_tools_approval_mode", "approve".into()),
            ("required", true.into()),
        ]);
        let mut command = Command::new("codex");
        command.args(["exec", "--json", "-c", &format!("mcp_servers.agent-rooms={server}")]).args(start.arguments);
        command.args(start.session.iter().flat_map(|session| ["resume", session])).arg("-");
        Ok(command)
    }

    fn lacks_hooks(&self) -> bool {
        true
    }

    fn read(&self, event: &Value, report: &mut Report) {
        match event["type"].as_str() {
            Some("thread.started") => report.set_session(&event["thread_id"]),
            Some("turn.completed") => {
                (report.has_answered, report.counts_whole_session) = (true, true);
                report.count(&event["usage"], &["input_tokens"], &["output_tokens"]);
            }
            Some("turn.failed") => report.fail(&event["error"]["message"]),
            _ => {}
        }
    }

    fn lost_session(&self) -> Option<&'static str> {
        Some("no rollout found")
    }

    fn trust(&self) -> Option<(&'static str, &'static str)> {
        Some(("Not inside a trusted directory", "Run git init there, or start codex there once and trust the folder."))
    }
}
