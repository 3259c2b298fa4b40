//! The fixed facts about a client: its names, its settings files, and how it treats MCP calls and sessions.

use std::time::Duration;

use serde_json::{Value, json};

use super::event::HookPoint;
use super::launch::Launch;
use crate::env::NamedDuration;

/// The time-out for a tool call that we ask of a client. It covers our longest wait, and the time to answer.
pub const TOOL_TIMEOUT: Duration = Duration::from_secs(3660);

pub struct Profile {
    /// The client's name in our commands, as in `setup claude`.
    pub name: &'static str,
    /// The beginning of the name by which it introduces itself to an MCP server.
    pub mcp_name: &'static str,
    /// The file that lists its MCP servers, relative to the project.
    pub server_file: &'static str,
    /// The file that holds its hooks, relative to the project. It may be the same as `server_file`.
    pub hook_file: &'static str,
    /// The events that we hook, by the client's names for them.
    pub events: &'static [(&'static str, HookPoint)],
    /// What the user must still agree to after `setup`, at a terminal and without one.
    pub approvals: &'static [&'static str],
    pub format: SettingsFormat,
    pub calls: CallBehaviour,
    /// Whether one of its processes holds many sessions at once.
    pub has_threads: bool,
    /// Whether it throws away the output of the hook that runs when the user clears a session.
    pub drops_output_on_clear: bool,
}

/// How a client's settings files are written.
pub struct SettingsFormat {
    /// Whether its JSON may hold comments.
    pub allows_comments: bool,
    pub allows_trailing_commas: bool,
    pub allows_byte_order_mark: bool,
    /// Whether its file of hooks must say `"version": 1`.
    pub needs_version: bool,
    /// The key under which its JSON lists servers.
    pub servers_key: &'static str,
    /// Gives the fields that our entry in that list must have.
    pub server_entry: fn(&Launch) -> Value,
    /// The key in our entry that lets a call run long enough, and the least value for it.
    pub timeout: Option<(&'static str, u64)>,
    pub hooks: HookFormat,
}

pub enum HookFormat {
    /// Hooks are entries in a JSON file. The function gives the entry that runs a command.
    Entries(fn(point: HookPoint, command: &str) -> Value),
    /// Hooks are a program. The function gives its whole text, from the words of the commands that it runs.
    Plugin(fn(before_tool: &[&str], otherwise: &[&str]) -> String),
}

/// How a client treats its calls to an MCP server.
pub struct CallBehaviour {
    /// A cancellation that arrives this soon after a reply means that the client threw the reply away.
    /// `None` keeps the usual time.
    pub cancellation_window: Option<Duration>,
    /// Whether the model still gets the reply to a call that outlives its turn.
    pub delivers_late_replies: bool,
    /// When a call has lasted this long, the model may have moved on, even though the hooks are shown the reply.
    pub may_stop_listening_after: Option<NamedDuration>,
    /// The seconds after which the client ends a call, if `setup` cannot change that.
    pub longest_wait: Option<f64>,
    /// Whether it refuses a call whose arguments do not fit the tool's schema, before we could convert them.
    pub checks_arguments: bool,
}

impl SettingsFormat {
    pub const USUAL: Self = Self {
        allows_comments: false,
        allows_trailing_commas: false,
        allows_byte_order_mark: false,
        needs_version: false,
        servers_key: "mcpServers",
        server_entry: |launch| json!({ "command": launch.program, "args": launch.flags }),
        timeout: None,
        hooks: HookFormat::Entries(|_, command| json!({ "hooks": [{ "type": "command", "command": command }] })),
    };
}

impl CallBehaviour {
    pub const USUAL: Self = Self {
        cancellation_window: None,
        delivers_late_replies: false,
        may_stop_listening_after: None,
        longest_wait: None,
        checks_arguments: false,
    };
}
