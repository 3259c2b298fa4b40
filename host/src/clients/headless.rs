//! How to start one turn of a client without a terminal.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::arguments::Arguments;
use super::launch::Launch;
use super::output::Output;
use super::profile::Profile;
use super::shell::SimpleCommand;
use super::user_settings::checkout_root;
use super::{allow, config};

// These complete "With it, …" in the refusal of an argument or a setting.
pub(super) const NO_HOOKS: &str = "our hooks would not run, so that a pause or --guard would not hold";
pub(super) const NO_TOOLS: &str = "the agent would not have the tools of agent-rooms";
pub(super) const NO_TURN: &str = "run could not give the client its prompt and follow its turn";

pub trait Headless: Sync {
    /// Fails if the client cannot be given these options, or would then be without our server or hooks.
    fn check(&self, options: &ClientOptions) -> Result<()> {
        options.allowed_prefixes()?;
        if let Some(model) = &options.model {
            ensure!(!model.trim().is_empty(), "--model is empty. Name a model, or leave the flag out.");
            options.arguments.refuse(&["--model", "-m"], "the model would be named twice")?;
        }
        self.check_in(&options.project_dir, options)
    }

    /// The part of [`Headless::check`] that is particular to the client, for a turn in `dir`.
    fn check_in(&self, dir: &Path, options: &ClientOptions) -> Result<()>;

    /// The command for one turn, which reads its prompt from stdin and prints JSON lines.
    /// It is allowed to use our tools and what the options grant, and is given no other permission.
    fn command(&self, turn: &TurnSetup) -> Result<Command> {
        // A worktree has settings of its own, which change from task to task.
        self.check_in(turn.working_dir, turn.options)?;
        self.build_command(turn)
    }

    /// The part of [`Headless::command`] that is particular to the client.
    fn build_command(&self, turn: &TurnSetup) -> Result<Command>;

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
    pub arguments: Arguments,
    /// The user's own directory, for which a worktree stands in.
    pub project_dir: PathBuf,
}

impl ClientOptions {
    pub(super) fn allowed_prefixes(&self) -> Result<Vec<SimpleCommand>> {
        allow::prefixes(&self.allow)
    }

    /// All five clients name this flag alike.
    pub(super) fn model_argument(&self) -> Option<String> {
        self.model.as_ref().map(|model| format!("--model={model}"))
    }
}

impl TurnSetup<'_> {
    /// Adds our server or our hooks to the text of one of the client's settings files, as `setup` would.
    pub fn settings(&self, profile: &Profile, file: &str, text: &str) -> Result<String> {
        config::add_ours(profile, file, text, self.launch, &|_| false)
    }

    /// Our server, as JSON for an argument. It is on one line, since a batch file can be given no line break.
    pub fn server_argument(&self, profile: &Profile) -> Result<String> {
        Ok(config::to_value(profile, &self.settings(profile, profile.server_file, "")?)?.to_string())
    }

    /// The top of the agent's worktree, if it has one.
    pub fn worktree(&self) -> Option<&Path> {
        self.options.has_worktree.then(|| checkout_root(self.working_dir))
    }

    /// The top of the worktree if the turn runs in a folder below it, to which a client would confine itself.
    pub fn worktree_above(&self) -> Option<&Path> {
        self.worktree().filter(|top| *top != self.working_dir)
    }

    /// The arguments that name the session after `flag`, if there is a session.
    pub fn session_arguments(&self, flag: &'static str) -> Vec<&str> {
        match self.session {
            Some(session) => vec![flag, session],
            None => Vec::new(),
        }
    }
}
