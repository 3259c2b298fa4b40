//! The settings of a [`Rooms`](crate::Rooms).

use std::time::Duration;

/// Long work pauses this often, to let other calls through.
const STEP: Duration = Duration::from_millis(3);

/// Start from [`Options::default`] and set what differs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The longest message that can be sent: 1000, and at most 65,536.
    pub max_message_chars: u64,
    /// Flush each write to the disk before acknowledging it: off. A database always does.
    pub sync: bool,
    /// How long a write may retry: 5 seconds.
    pub lock_timeout: Duration,
    /// Refuse agents that never entered the room, instead of making them members: off.
    pub require_entry: bool,
    /// Wake waits by file events or a database's notices: on. Turn it off on network mounts and behind a pooler, to
    /// look five times a second instead.
    pub file_events: bool,
    /// How long one step of a call may run, beyond `lock_timeout`: 30 seconds.
    pub call_deadline: Duration,
    /// The cap on the component's memory: 512 MiB.
    pub memory_bytes: usize,
    /// Told how far long work has come, as in `indexing room 'dev': 40%`.
    pub on_progress: Option<fn(&str)>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            max_message_chars: 1000,
            sync: false,
            require_entry: false,
            file_events: true,
            lock_timeout: Duration::from_secs(5),
            call_deadline: Duration::from_secs(30),
            memory_bytes: 512 << 20,
            on_progress: None,
        }
    }
}

impl Options {
    pub(crate) fn guest_settings(&self, works_in_steps: bool) -> Vec<(&'static str, String)> {
        let settings = [
            ("AGENT_COMM_MAX_MESSAGE_CHARS", self.max_message_chars.to_string()),
            ("AGENT_COMM_SYNC", self.sync.to_string()),
            ("AGENT_COMM_LOCK_TIMEOUT", self.lock_timeout.as_millis().to_string()),
            ("AGENT_COMM_REQUIRE_ENTRY", self.require_entry.to_string()),
        ];
        settings
            .into_iter()
            .chain(works_in_steps.then(|| ("AGENT_COMM_STEP_MS", STEP.as_millis().to_string())))
            .collect()
    }
}
