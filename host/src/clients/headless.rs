//! How to start one turn of a client without a terminal.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::config;
use super::launch::Launch;
use super::output::Output;
use super::profile::Profile;

pub trait Headless: Sync {
    /// The command for one turn, which reads its prompt from stdin and prints JSON lines.
    /// It is allowed to use our tools, and is given no other permission.
    fn command(&self, turn: &TurnSetup) -> Result<Command>;

    /// How to read what that command prints.
    fn output_format(&self) -> &'static dyn Output;

    /// Whether [`Headless::command`] gives the client our hooks.
    fn has_hooks(&self) -> bool {
        true
    }

    /// Whether we must choose the id of a new session, and pass it as [`TurnSetup::session`].
    fn needs_session_id(&self) -> bool {
        false
    }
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
