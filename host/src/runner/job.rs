//! What a runner is asked to do.

use std::ffi::OsString;

use crate::clients::{Client, Launch};

pub struct Job {
    pub client: Client,
    pub agent: String,
    /// The room whose tasks the agent takes. Its mail comes from all its rooms.
    pub room: String,
    /// How the client is to start our server and hooks.
    pub launch: Launch,
    pub database_password: Option<String>,
    /// Whether the agent works in a git worktree of its own.
    pub has_worktree: bool,
    pub takes_tasks: bool,
    /// Whether to end once the room has tasks and all of them have ended.
    pub until_done: bool,
    pub max_turns: Option<u32>,
    /// If this is given, the first turn starts at once with it, instead of waiting for mail or a task.
    pub prompt: Option<String>,
    /// These are passed on to the client.
    pub arguments: Vec<OsString>,
}
