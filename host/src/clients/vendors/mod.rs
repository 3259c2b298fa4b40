//! All that differs between clients, in one file for each.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;

use std::path::Path;
use std::time::Duration;

use clap::ValueEnum;
use clap::builder::PossibleValue;
use rmcp::model::JsonObject;
use serde_json::{Value, json};

use super::event::Event;
use super::headless::Headless;
use crate::platform::Process;
use crate::setup::Launch;

/// What `setup` gives a client as its time-out for a call: our longest wait, and time to answer.
const TOOL_TIMEOUT: Duration = Duration::from_secs(3660);

/// A client is its file, and its place here.
static ALL: [Client; 6] = [
    Client(&claude::Claude),
    Client(&codex::Codex),
    Client(&gemini::Gemini),
    Client(&opencode::OpenCode),
    Client(&copilot::Copilot),
    Client(&cursor::Cursor),
];

#[derive(Clone, Copy)]
pub struct Client(&'static dyn Hooks);

impl Client {
    /// How `run` starts it. `None` if it cannot.
    pub fn headless(self) -> Option<&'static dyn Headless> {
        self.0.headless()
    }
}

impl std::ops::Deref for Client {
    type Target = dyn Hooks;

    fn deref(&self) -> &Self::Target {
        self.0
    }
}

impl ValueEnum for Client {
    fn value_variants<'a>() -> &'a [Self] {
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name().into())
    }
}

/// By the name that a client gives in MCP.
pub fn recognise(client_name: &str) -> Option<&'static dyn Vendor> {
    ALL.iter()
        .find(|client| client_name.to_ascii_lowercase().starts_with(client.mcp_name()))
        .map(|client| client.0 as _)
}

/// Whether a process serves all of the user's terminals.
pub fn is_daemon(process: Process) -> bool {
    ALL.iter().any(|client| client.terminals_sharing(process).is_some())
}

/// When a hook runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    SessionStart,
    Prompt,
    BeforeTool,
    AfterTool,
    Stop,
    SessionEnd,
}

/// A nudge is a prompt without mail. The hook at that prompt brings the mail, so a nudge that fails loses none.
pub enum Waking {
    /// Exits with the status for that, and the mail on stderr.
    ExitWithMail,
    ExitWithNudge,
    /// With a nudge as its last argument.
    Run(std::process::Command),
}

/// Which conversation a call comes from, where one process holds several.
pub struct Thread {
    pub session: String,
    pub is_subagent: bool,
}

/// How a client behaves towards its MCP servers.
pub trait Vendor: Sync {
    /// How its name in MCP starts.
    fn mcp_name(&self) -> &'static str;

    /// A cancellation this soon after a reply crossed it, and the client has thrown the reply away.
    fn crossing(&self) -> Duration {
        crate::api::wait::CROSSING
    }

    /// Whether a wait that outlives its turn still reaches the model.
    fn delivers_late_replies(&self) -> bool {
        false
    }

    /// After this long, the hooks' having seen a reply no longer means that the model has.
    fn may_stop_listening_after(&self) -> Option<Duration> {
        None
    }

    /// Seconds after which it ends a call, if `setup` cannot change that.
    fn longest_wait(&self) -> Option<f64> {
        None
    }

    fn thread(&self, _meta: &JsonObject) -> Option<Thread> {
        None
    }

    /// If `process` serves all of the user's terminals: each of them, with the name that it was started under.
    fn terminals_sharing(&self, _process: Process) -> Option<Vec<(Process, Option<String>)>> {
        None
    }
}

/// How a client is set up, and how it runs hooks.
pub trait Hooks: Vendor {
    /// As in our commands.
    fn name(&self) -> &'static str;
    /// In the project.
    fn server_file(&self) -> &'static str;
    fn hook_file(&self) -> &'static str;
    /// The events that we hook, by the client's names.
    fn events(&self) -> &'static [(&'static str, Moment)];
    /// What the user must still agree to: at a terminal, and without one.
    fn approvals(&self) -> &'static [&'static str];

    /// In its JSON files.
    fn allows_comments(&self) -> bool {
        false
    }

    fn allows_trailing_commas(&self) -> bool {
        false
    }

    /// Whether its file of hooks says `"version": 1`.
    fn has_version(&self) -> bool {
        false
    }

    /// The key under which its JSON lists servers.
    fn servers_key(&self) -> &'static str {
        "mcpServers"
    }

    /// What our entry there must hold.
    fn server_entry(&self, launch: &Launch) -> Value {
        json!({ "command": launch.program, "args": launch.flags })
    }

    /// If its hooks are a program: all of that file, which runs these commands before a tool and at other times.
    fn plugin(&self, _before_tool: &str, _otherwise: &str) -> Option<String> {
        None
    }

    fn headless(&self) -> Option<&dyn Headless> {
        None
    }

    /// The key in our server's entry that lets a call run long enough, and its least value.
    fn timeout(&self) -> Option<(&'static str, u64)> {
        None
    }

    /// The entry that runs `command` at a moment.
    fn hook_entry(&self, _moment: Moment, command: &str) -> Value {
        json!({ "hooks": [{ "type": "command", "command": command }] })
    }

    /// The output that shows `text` to the model, and at a stop keeps it going. `None` if nothing would.
    fn output(&self, event: &Event, moment: Moment, text: &str) -> Option<Value>;

    /// The output that refuses a tool call. `None` if it has no such hook.
    fn refusal(&self, _reason: &str) -> Option<Value> {
        None
    }

    /// The files that a tool call is about to write.
    fn edited_paths(&self, _event: &Event) -> Vec<String> {
        Vec::new()
    }

    /// Whether a tool only finds other tools, without which a model may not reach ours.
    fn finds_tools(&self, _tool: &str) -> bool {
        false
    }

    /// Whether another client, which reads this one's settings, has run the hook.
    fn is_impersonated(&self, _event: &Event) -> bool {
        false
    }

    /// Whether the session stays open after its turn, so that it can be woken.
    fn can_idle(&self, _client: Option<Process>) -> bool {
        false
    }

    /// How a watcher starts a turn.
    fn waking(&self, _event: &Event, _client: Option<Process>) -> Waking {
        Waking::ExitWithNudge
    }

    fn drops_output_at_a_clear(&self) -> bool {
        false
    }

    /// Whether one process holds many sessions at once.
    fn has_threads(&self) -> bool {
        false
    }

    /// The subagent, if any, that an event is about.
    fn subagent(&self, event: &Event) -> Option<String> {
        event.agent_id.clone()
    }

    /// Whether the user has cut the last turn short, of which no event tells.
    fn was_interrupted(&self, _transcript: &Path) -> bool {
        false
    }
}

fn additional_context(event: &Event, text: &str) -> Value {
    json!({ "hookSpecificOutput": { "hookEventName": event.hook_event_name, "additionalContext": text } })
}

fn permission_denied(reason: &str) -> Value {
    json!({ "hookSpecificOutput": { "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason } })
}

/// Those in a patch of OpenAI's models, which several clients apply.
fn patched_paths(patch: &str) -> Vec<String> {
    let headers = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
    let path = |line: &str| headers.iter().find_map(|header| Some(line.trim().strip_prefix(header)?.into()));
    patch.lines().filter_map(path).collect()
}
