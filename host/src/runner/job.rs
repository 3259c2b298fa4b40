//! What a runner is asked to do.

use std::time::Duration;

use crate::clients::headless::ClientOptions;
use crate::clients::{Client, Launch};
use crate::types::Run;

pub struct Job {
    /// Who the agent is, and the terms that the component's rules apply to it.
    pub run: Run,
    pub client: Client,
    pub options: ClientOptions,
    /// How the client is to start our server and hooks.
    pub launch: Launch,
    pub database_password: Option<String>,
    /// A shell command that makes a worktree ready for use.
    pub setup: Option<String>,
    /// A turn that shows no sign of life for this long is ended.
    pub silence: Duration,
    /// Whether to forget the agent's conversations at the start.
    pub is_fresh: bool,
    pub max_turns: Option<u32>,
    /// If this is given, the first turn starts at once with it, instead of waiting for mail or a task.
    pub prompt: Option<String>,
}

impl Job {
    pub fn agent(&self) -> &str {
        &self.run.agent_name
    }

    pub fn room(&self) -> &str {
        &self.run.room_name
    }
}
