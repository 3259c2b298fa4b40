//! How to start one turn of a client without a terminal, and how to read what it prints.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::config;
use super::launch::Launch;
use super::profile::Profile;

pub trait Headless: Sync {
    /// The command for one turn, which reads its prompt from stdin and prints JSON lines.
    /// It is allowed to use our tools, and is given no other permission.
    fn command(&self, turn: &TurnSetup) -> Result<Command>;

    /// Adds what one line of the client's output says to `report`.
    fn read_line(&self, line: &Value, report: &mut TurnReport);

    /// Adds what the client has left in [`TurnSetup::scratch_dir`] to `report`.
    fn read_files(&self, _scratch_dir: &Path, _report: &mut TurnReport) {}

    /// Whether [`Headless::command`] gives the client our hooks.
    fn has_hooks(&self) -> bool {
        true
    }

    /// Whether we must choose the id of a new session, and pass it as [`TurnSetup::session`].
    fn needs_session_id(&self) -> bool {
        false
    }

    /// Part of what the client says when it cannot find the session that it was asked to resume.
    fn lost_session_message(&self) -> Option<&'static str> {
        None
    }

    fn trust_request(&self) -> Option<TrustRequest> {
        None
    }
}

/// How a client refuses to run in a directory that its user has not trusted.
pub struct TrustRequest {
    /// Part of what it says then.
    pub message: &'static str,
    /// What the user must do.
    pub remedy: &'static str,
}

pub struct TurnSetup<'a> {
    pub launch: &'a Launch,
    /// These are added to the client's environment. The client must pass them on to our server.
    pub variables: &'a [(&'static str, OsString)],
    /// A directory for files that we write for the client, or it for us.
    pub scratch_dir: &'a Path,
    pub working_dir: &'a Path,
    /// The session to resume.
    pub session: Option<&'a str>,
    pub options: &'a ClientOptions,
}

/// What the user has asked of a client.
#[derive(Clone, Default)]
pub struct ClientOptions {
    pub model: Option<String>,
    /// The agent may run commands that begin with the words of one of these.
    pub allow: Vec<String>,
    /// Whether the agent may edit the files in its working directory, and read git's state.
    pub has_worktree: bool,
    /// These are passed on to the client.
    pub arguments: Vec<OsString>,
}

impl TurnSetup<'_> {
    /// Adds our server or our hooks to the text of one of the client's settings files, as `setup` would.
    pub fn settings(&self, profile: &Profile, file: &str, text: &str) -> Result<String> {
        config::add_ours(profile, file, text, self.launch, &|_| false)
    }

    /// The arguments that name the session after `flag`, if there is a session.
    pub fn session_arguments(&self, flag: &'static str) -> Vec<&str> {
        match self.session {
            Some(session) => vec![flag, session],
            None => Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

/// What a client has said about a turn.
#[derive(Default)]
pub struct TurnReport {
    pub session: Option<String>,
    pub has_answered: bool,
    pub error: Option<String>,
    pub tokens: Option<Tokens>,
    /// Whether `tokens` include those of the session's earlier turns.
    pub counts_whole_session: bool,
}

impl TurnReport {
    /// Keeps the first id, because a later one may be a subagent's.
    pub fn set_session(&mut self, id: &Value) {
        if self.session.is_none() {
            self.session = id.as_str().map(String::from);
        }
    }

    pub fn set_error(&mut self, error: &Value) {
        self.error = Some(error.as_str().map_or_else(|| error.to_string(), String::from));
    }

    /// Adds up the numbers in `usage` at the given paths, such as `cache/read`.
    pub fn add_tokens(&mut self, usage: &Value, input_paths: &[&str], output_paths: &[&str]) {
        let number_at = |path: &&str| usage.pointer(&format!("/{path}"))?.as_u64();
        let tokens = self.tokens.get_or_insert_default();
        tokens.input += input_paths.iter().filter_map(number_at).sum::<u64>();
        tokens.output += output_paths.iter().filter_map(number_at).sum::<u64>();
    }
}
