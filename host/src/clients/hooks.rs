//! How a client runs hooks, and how its sessions are told apart.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::{Map, Value};

use super::event::{HookEvent, HookPoint};
use crate::platform::Process;

/// The time-out that we ask of a client for `hook --watch`, the watcher that wakes an idle session.
pub const WATCH_TIMEOUT: Duration = Duration::from_secs(8 * 3600);

pub trait Hooks: Sync {
    /// The output that shows `text` to the model, and at a stop keeps the turn going.
    /// `None` if no output at this point would reach the model.
    fn output(&self, event: &HookEvent, point: HookPoint, text: &str) -> Option<Value>;

    /// Whether some versions of the client may throw this event's output away. Mail in it then stays unread.
    fn may_drop_output(&self, _event: &HookEvent) -> bool {
        false
    }

    /// The output that refuses a tool call. `None` if the client has no hook that can.
    fn refusal(&self, _reason: &str) -> Option<Value> {
        None
    }

    /// The output that leaves a tool call to the client's own rules, if printing nothing does not do that.
    fn no_objection(&self) -> Option<Value> {
        None
    }

    /// The files that a tool call is about to write.
    fn edited_paths(&self, _event: &HookEvent) -> Vec<String> {
        Vec::new()
    }

    /// Whether a tool only looks up other tools. A model that is refused it may be unable to reach ours.
    fn is_tool_search(&self, _tool: &str) -> bool {
        false
    }

    /// Whether the hook was run by another client, which reads this one's settings too.
    fn is_from_other_client(&self, _event: &HookEvent) -> bool {
        false
    }

    /// Whether the session stays open after its turn, so that it can be woken.
    fn can_idle(&self, _client: Option<Process>) -> bool {
        false
    }

    fn wake_method(&self, _event: &HookEvent, _client: Option<Process>) -> WakeMethod {
        WakeMethod::ExitWithNudge
    }

    /// Whether the user has interrupted the last turn. No event reports that, so only the transcript shows it.
    fn was_interrupted(&self, _transcript: &Path) -> bool {
        false
    }

    /// The subagent, if any, that an event is about.
    fn subagent(&self, event: &HookEvent) -> Option<String> {
        event.agent_id.clone()
    }

    /// Which session an MCP request comes from, by the request's `_meta`, where one process holds several.
    fn thread(&self, _meta: &Map<String, Value>) -> Option<Thread> {
        None
    }

    /// If `process` is a daemon that runs the sessions of all the user's terminals, gives those terminals.
    fn terminals_served_by(&self, _process: Process) -> Option<Vec<Terminal>> {
        None
    }
}

/// How a watcher starts a turn in an idle session.
///
/// A nudge is a prompt that holds no mail. The hook for that prompt brings the mail, so a failed nudge loses none.
pub enum WakeMethod {
    /// The watcher writes the mail to stderr, and exits with the status that asks for a turn.
    ExitWithMail,
    /// The same, with a nudge in place of the mail.
    ExitWithNudge,
    /// The watcher runs this command, with a nudge as its last argument.
    Run(Command),
}

/// One of the sessions of a process that holds several.
pub struct Thread {
    pub session: String,
    /// Whether the request comes from a subagent of that session.
    pub is_subagent: bool,
}

/// A terminal whose sessions run in a daemon.
pub struct Terminal {
    pub process: Process,
    /// The agent name in its environment.
    pub agent: Option<String>,
}
