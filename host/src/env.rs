//! The environment variables that this program reads, or sets for the processes that it starts.

use std::sync::LazyLock;
use std::time::Duration;

/// What the names of all our variables begin with.
pub const PREFIX: &str = "AGENT_COMM_";

pub const AGENT_NAME: &str = "AGENT_COMM_AGENT_NAME";
pub const ALLOWED_HOSTS: &str = "AGENT_COMM_ALLOWED_HOSTS";
pub const DATABASE_URL: &str = "AGENT_COMM_DATABASE_URL";
pub const DATA_DIR: &str = "AGENT_COMM_DATA_DIR";
pub const POLL: &str = "AGENT_COMM_POLL";
pub const WAKE_CODEX: &str = "AGENT_COMM_WAKE_CODEX";

/// `run` sets this for each turn, to tell the server and the hooks which mail the prompt holds.
pub const PROMPT_MAIL: &str = "AGENT_COMM_PROMPT_MAIL";
/// `run` sets this to its agent's role, room and name. It does the same with a flag, which a project's own entry for
/// our server or hooks does not have.
pub const UNDER_RUN: &str = "AGENT_COMM_UNDER_RUN";

/// `run` sets this in a worktree, to a small number that no other worktree of the repository has.
pub const SLOT: &str = "AGENT_COMM_SLOT";

/// The keeper sets this for a client, so that all the processes of an agent's turns can be found again.
pub const TURN_MARK: &str = "AGENT_COMM_TURN_MARK";

// The component reads these. `wit/world.wit` says what they mean.
pub const LOCK_TIMEOUT: &str = "AGENT_COMM_LOCK_TIMEOUT";
pub const MAX_MESSAGE_CHARS: &str = "AGENT_COMM_MAX_MESSAGE_CHARS";
pub const ONLY_ROOMS: &str = "AGENT_COMM_ONLY_ROOMS";
pub const REQUIRE_ENTRY: &str = "AGENT_COMM_REQUIRE_ENTRY";
pub const STEP_MS: &str = "AGENT_COMM_STEP_MS";
pub const SYNC: &str = "AGENT_COMM_SYNC";

/// Replaces the usual address of `team run --page`, so that tests which run at once do not reach each other's teams.
pub const TEST_PAGE_ADDRESS: &str = "AGENT_COMM_TEST_PAGE_ADDRESS";

/// Replaces `/tmp` as the place of the sockets on which servers answer hooks, so that a test can have its own.
#[cfg(unix)]
pub const TEST_SOCKETS_IN: &str = "AGENT_COMM_TEST_SOCKETS_IN";

/// Replaces durations by name, in milliseconds, as in `retry-pause=20,keeper-grace=100`. It lets tests run the
/// shipped program without waiting out its back-offs and grace periods.
const TEST_DURATIONS: &str = "AGENT_COMM_TEST_DURATIONS";

/// A duration that tests can replace through [`TEST_DURATIONS`].
pub struct NamedDuration {
    name: &'static str,
    usual: Duration,
}

impl NamedDuration {
    pub const fn new(name: &'static str, usual: Duration) -> Self {
        Self { name, usual }
    }

    pub fn get(&self) -> Duration {
        static REPLACEMENTS: LazyLock<String> = LazyLock::new(|| std::env::var(TEST_DURATIONS).unwrap_or_default());
        for replacement in REPLACEMENTS.split(',') {
            if let Some((name, milliseconds)) = replacement.split_once('=')
                && name == self.name
                && let Ok(milliseconds) = milliseconds.parse()
            {
                return Duration::from_millis(milliseconds);
            }
        }
        self.usual
    }
}
