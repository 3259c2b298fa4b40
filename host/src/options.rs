//! The settings of a [`Rooms`](crate::Rooms).

use std::time::Duration;

use crate::env;

/// Long work pauses this often, to let other calls through.
const STEP: Duration = Duration::from_millis(3);

/// Start from [`Options::default`] and set what differs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The longest message that can be sent, in characters. The default is 1000, and the most is 65,536.
    pub max_message_chars: u64,
    /// Whether to flush each write to the disk before acknowledging it. Off by default. A database always flushes.
    pub sync: bool,
    /// How long a write keeps retrying while other writers come first. The default is 5 seconds.
    pub lock_timeout: Duration,
    /// Whether to refuse agents that never entered the room, instead of making them members. Off by default.
    pub require_entry: bool,
    /// Whether waits are woken by file events, or by a database's notifications. On by default. Turn it off on network
    /// mounts and behind a connection pooler, and waits poll five times a second instead.
    pub file_events: bool,
    /// How long one step of a call may run, in addition to `lock_timeout`. The default is 30 seconds.
    pub call_deadline: Duration,
    /// The most memory that an instance of the component may use. The default is 512 MiB.
    pub memory_bytes: usize,
    /// Called with the progress of long work, such as `indexing room 'dev': 40%`.
    pub on_progress: Option<fn(&str)>,
    pub(crate) purpose: Purpose,
}

/// The most that a caller will do to a data directory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only commands have a narrower purpose"))]
pub(crate) enum Purpose {
    /// It may create rooms, and so needs the directory to be made if it is missing.
    #[default]
    Create,
    /// It writes only to rooms that exist.
    Change,
    Read,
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
            purpose: Purpose::Create,
        }
    }
}

impl Options {
    /// The environment variables through which the component learns these settings.
    pub(crate) fn guest_variables(&self, works_in_steps: bool) -> Vec<(&'static str, String)> {
        let mut variables = vec![
            (env::MAX_MESSAGE_CHARS, self.max_message_chars.to_string()),
            (env::SYNC, self.sync.to_string()),
            (env::LOCK_TIMEOUT, self.lock_timeout.as_millis().to_string()),
            (env::REQUIRE_ENTRY, self.require_entry.to_string()),
        ];
        if works_in_steps {
            variables.push((env::STEP_MS, STEP.as_millis().to_string()));
        }
        variables
    }
}
