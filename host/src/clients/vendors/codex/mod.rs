//! Codex.

mod headless;
mod sandbox;

use std::process::Command;
use std::time::Duration;

use serde_json::{Map, Value, json};

use super::common::{additional_context, patched_paths, permission_denied};
use crate::clients::client::Client;
use crate::clients::event::{HookEvent, HookPoint};
use crate::clients::hooks::{Hooks, Terminal, Thread, WATCH_TIMEOUT, WakeMethod};
use crate::clients::launch::Launch;
use crate::clients::profile::{CallBehaviour, HookFormat, Profile, SettingsFormat, TOOL_TIMEOUT};
use crate::env::{self, NamedDuration};
use crate::platform::Process;

/// Marks the daemon, which runs the sessions of every terminal in the environment of the first.
const DAEMON_FLAG: &str = "--managed-daemon";
/// A `codex` process with one of these arguments is not a terminal that uses the daemon.
const STANDALONE_ARGUMENTS: [&str; 7] = ["app-server", "exec", "e", "queue", "sandbox", "mcp-server", "--no-daemon"];

pub const CLIENT: Client = Client { profile: &PROFILE, hooks: &Codex, headless: Some(&Codex) };

const PROFILE: Profile = Profile {
    name: "codex",
    mcp_name: "codex",
    server_file: ".codex/config.toml",
    hook_file: ".codex/hooks.json",
    events: &[
        ("SessionStart", HookPoint::SessionStart),
        ("UserPromptSubmit", HookPoint::Prompt),
        ("PreToolUse", HookPoint::BeforeTool),
        ("PostToolUse", HookPoint::AfterTool),
        ("Stop", HookPoint::Stop),
    ],
    approvals: &[
        "At a terminal, Codex asks you to trust the folder, then the hooks (also under /hooks).",
        "Without one (codex exec), it silently skips hooks that were never trusted: trust them at a terminal first.",
        "To give each terminal its own AGENT_COMM_AGENT_NAME, start each with codex --no-daemon.",
        "Mail wakes an idle Codex only with AGENT_COMM_WAKE_CODEX=1, as it could wake a session that you have cleared.",
    ],
    format: SettingsFormat {
        timeout: Some(("tool_timeout_sec", TOOL_TIMEOUT.as_secs())),
        hooks: HookFormat::Entries(hook_entry),
        ..SettingsFormat::USUAL
    },
    // Its models call tools from a script, and may move on without the result of a call that runs long.
    calls: CallBehaviour {
        may_stop_listening_after: Some(NamedDuration::new("codex-listens", Duration::from_secs(5))),
        ..CallBehaviour::USUAL
    },
    has_threads: true,
    drops_output_on_clear: false,
};

fn hook_entry(point: HookPoint, command: &str) -> Value {
    let mut hooks = vec![json!({ "type": "command", "command": command })];
    if point == HookPoint::Stop {
        hooks.push(json!({
            "type": "command",
            "command": Launch::watch_command(command),
            "async": true,
            "timeout": WATCH_TIMEOUT.as_secs(),
        }));
    }
    json!({ "hooks": hooks })
}

struct Codex;

impl Hooks for Codex {
    fn output(&self, event: &HookEvent, point: HookPoint, text: &str) -> Option<Value> {
        match point {
            HookPoint::Stop => Some(json!({ "decision": "block", "reason": text })),
            _ => Some(additional_context(event, text)),
        }
    }

    fn refusal(&self, reason: &str) -> Option<Value> {
        Some(permission_denied(reason))
    }

    fn edited_paths(&self, event: &HookEvent) -> Vec<String> {
        patched_paths(&event.argument(&["apply_patch"], "command").unwrap_or_default())
    }

    fn is_tool_search(&self, tool: &str) -> bool {
        tool == "tool_search"
    }

    /// After `/clear`, Codex keeps the old session loaded where its user cannot see it, and no hook runs until the next
    /// prompt. Mail would set that session to work, so Codex is woken only for a user who has asked for it.
    fn can_idle(&self, client: Option<Process>) -> bool {
        let setting = std::env::var(env::WAKE_CODEX).unwrap_or_default().to_ascii_lowercase();
        let is_wanted = ["1", "true", "yes", "on"].contains(&setting.as_str());
        is_wanted && !client.is_some_and(|client| client.has_argument("exec") || client.has_argument("e"))
    }

    fn wake_method(&self, event: &HookEvent, client: Option<Process>) -> WakeMethod {
        let mut queue = Command::new(client.and_then(Process::program).unwrap_or("codex".into()));
        queue.args(["queue", "--thread", event.session().unwrap_or_default(), "--message"]);
        WakeMethod::Run(queue)
    }

    fn thread(&self, meta: &Map<String, Value>) -> Option<Thread> {
        let thread = meta.get("threadId")?.as_str()?;
        let session = meta.get("x-codex-turn-metadata").and_then(|turn| turn["session_id"].as_str()).unwrap_or(thread);
        Some(Thread { session: session.into(), is_subagent: session != thread })
    }

    fn terminals_served_by(&self, process: Process) -> Option<Vec<Terminal>> {
        if !process.has_argument(DAEMON_FLAG) {
            return None;
        }
        let mut terminals = Vec::new();
        for (process, arguments, agent) in Process::running("codex", env::AGENT_NAME) {
            let is_standalone = arguments.iter().any(|given| STANDALONE_ARGUMENTS.iter().any(|word| given == word));
            if !is_standalone {
                terminals.push(Terminal { process, agent: agent.filter(|name| !name.is_empty()) });
            }
        }
        Some(terminals)
    }
}
