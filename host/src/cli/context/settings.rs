//! The flags that every command takes. The doc comments of the fields are the help text.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use clap::builder::BoolishValueParser;

use super::data_dir::{self, DataDir, Source};
use crate::backend::postgres::url::{self, Url};
use crate::cli::output;
use crate::mcp::legacy;
use crate::options::Purpose;
use crate::platform::Process;
use crate::sessions::{ConfiguredName, SessionStore};
use crate::tools::{Caller, RunScope};
use crate::{Options, Rooms, env, platform};

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Settings")]
pub struct Settings {
    /// Where the rooms are kept [default: this repository's, if you ran init, or else ~/.agent-communication-mcp]
    #[arg(long, global = true, env = env::DATA_DIR, value_name = "DIR", value_parser = refuse_unexpanded_variable)]
    data_dir: Option<String>,
    /// Keep the rooms in PostgreSQL instead: postgres://USER@HOST/DATABASE
    #[arg(long, global = true, env = env::DATABASE_URL, hide_env_values = true, value_name = "URL")]
    database_url: Option<String>,
    /// Act as this agent, and refuse any other name
    #[arg(long, global = true, env = env::AGENT_NAME, value_name = "NAME", value_parser = refuse_unexpanded_variable)]
    agent: Option<String>,
    /// The longest message that can be sent, up to 65536 [default: 1000]
    #[arg(long, global = true, env = env::MAX_MESSAGE_CHARS, value_name = "N")]
    max_message_chars: Option<u64>,
    /// Flush each write to the disk, so that it survives a power loss
    #[arg(long, global = true, env = env::SYNC, value_parser = BoolishValueParser::new())]
    sync: bool,
    /// How many milliseconds a write may spend retrying [default: 5000]
    #[arg(long, global = true, env = env::LOCK_TIMEOUT, value_name = "MS")]
    lock_timeout: Option<u64>,
    /// Check for messages five times a second; use it if file events or database notices do not arrive
    #[arg(long, global = true, env = env::POLL, value_parser = BoolishValueParser::new())]
    poll: bool,
    /// Behave like agent-communication-mcp, with its ten tools, its limits and its errors
    #[arg(long, global = true)]
    pub legacy_tools: bool,
    /// Set by run for its client's server and hooks
    #[arg(long, global = true, hide = true, env = env::UNDER_RUN, value_name = "ROLE:ROOM:AGENT")]
    under_run: Option<String>,
    /// A hook sets this to the directory of its session, which need not be that of its process.
    #[arg(skip)]
    pub working_dir: Option<PathBuf>,
    /// The most that the command will do to the data directory.
    #[arg(skip)]
    pub(crate) purpose: Purpose,
}

impl Settings {
    pub fn data_dir(&self) -> Result<DataDir> {
        data_dir::locate(non_empty(&self.data_dir), self.working_dir.as_deref())
    }

    /// Says where the rooms are, if that depends on the working directory and so may surprise the user.
    pub fn data_dir_hint(&self) -> Option<String> {
        if non_empty(&self.database_url).is_some() {
            return None;
        }
        let DataDir { path, source } = self.data_dir().ok()?;
        match source {
            Source::Flag | Source::Variable => None,
            Source::Repository | Source::Default => {
                Some(format!("these are the rooms in {}, {source}", path.display()))
            }
        }
    }

    /// The name given with `--agent` or in its variable.
    pub fn agent(&self) -> Option<String> {
        non_empty(&self.agent).map(String::from)
    }

    pub(super) fn without_agent(&self) -> Self {
        Self { agent: None, ..self.clone() }
    }

    /// The name under which a command acts: the agent's, or else the user's login name.
    pub fn acting_name(&self) -> Result<String> {
        self.agent().or_else(login_name).context("your login name is unknown; give a name with --agent")
    }

    pub fn caller(&self) -> Caller {
        Caller { pinned: self.agent(), may_delete: true, is_person: false, uncertain_name: None }
    }

    pub fn configured_name(&self) -> ConfiguredName {
        ConfiguredName { name: self.agent(), is_from_variable: self.is_agent_from_variable() }
    }

    /// For a server or a hook: gives the run whose agent it serves, if any, and takes that agent's name.
    ///
    /// The name can differ, because a client may start us from the project's entry, which `setup` has written with an
    /// `--agent` of its own. But a session that the agent starts under another name is not part of the run.
    pub fn join_run(&mut self, sessions: &SessionStore) -> Result<Option<RunScope>> {
        let Some(scope) = self.run_scope()? else { return Ok(None) };
        if self.agent().as_ref() != Some(&scope.agent) {
            let has_inherited_name = std::env::var(env::AGENT_NAME).is_ok_and(|name| name == scope.agent);
            if !has_inherited_name || sessions.is_held_by_ancestor(&scope.agent, Process::lineage().next()) {
                return Ok(None);
            }
            self.agent = Some(scope.agent.clone());
        }
        Ok(Some(scope))
    }

    /// For a command: gives the run in whose agent's shell, and under whose name, it was started.
    pub fn own_run(&self) -> Result<Option<RunScope>> {
        Ok(self.run_scope()?.filter(|scope| self.agent().as_ref() == Some(&scope.agent)))
    }

    fn run_scope(&self) -> Result<Option<RunScope>> {
        let scope = non_empty(&self.under_run).map(str::parse::<RunScope>).transpose();
        scope.with_context(|| format!("cannot use {}", env::UNDER_RUN))
    }

    fn is_agent_from_variable(&self) -> bool {
        std::env::var(env::AGENT_NAME).ok() == self.agent()
    }

    /// Gives the flags with which another process would have these settings. A database's password is left out.
    pub fn to_flags(&self) -> Result<Vec<String>> {
        let mut flags = Vec::new();
        let data_dir = self.data_dir()?;
        if data_dir.source != Source::Default {
            let path = std::path::absolute(data_dir.path)?;
            flags.extend(["--data-dir".into(), path.display().to_string()]);
        }
        if let Some(url) = self.database()? {
            flags.extend(["--database-url".into(), url.public]);
        }
        // A name from the environment belongs to one session, not to the project.
        if let Some(agent) = self.agent()
            && !self.is_agent_from_variable()
        {
            flags.extend(["--agent".into(), agent]);
        }
        if let Some(chars) = self.max_message_chars {
            flags.extend(["--max-message-chars".into(), chars.to_string()]);
        }
        if let Some(milliseconds) = self.lock_timeout {
            flags.extend(["--lock-timeout".into(), milliseconds.to_string()]);
        }
        for (flag, is_on) in [("--sync", self.sync), ("--poll", self.poll), ("--legacy-tools", self.legacy_tools)] {
            if is_on {
                flags.push(flag.into());
            }
        }
        Ok(flags)
    }

    /// The URL is checked here and not by clap, whose errors would quote it with its password.
    fn database_url(&self) -> Result<Option<&str>> {
        let Some(url) = non_empty(&self.database_url) else { return Ok(None) };
        if !url::is_url(url) {
            refuse_unexpanded_variable(url).map_err(|reason| anyhow!("the database URL is not usable: {reason}"))?;
        }
        Ok(Some(url))
    }

    pub fn database(&self) -> Result<Option<Url>> {
        match self.database_url()? {
            Some(url) => Ok(Some(Url::parse(url)?)),
            None => Ok(None),
        }
    }

    /// A text that is the same for two processes only if they open the same rooms, under the same rules.
    pub fn describe_store(&self, data_dir: &Path) -> Result<String> {
        let database = self.database()?.map(|url| url.public);
        Ok(format!("{:?}", (std::path::absolute(data_dir)?, database, self.options().guest_variables(false))))
    }

    /// Opens the rooms for a command, which shows the progress of long work on the terminal.
    pub async fn open(&self) -> Result<Rooms> {
        self.open_with(Options { on_progress: Some(output::show_progress), ..self.options() }).await
    }

    /// Opens the rooms for a server, a hook or a runner, whose stderr is not for progress.
    pub async fn open_without_progress(&self) -> Result<Rooms> {
        self.open_with(self.options()).await
    }

    async fn open_with(&self, options: Options) -> Result<Rooms> {
        if let Some(url) = self.database_url()? {
            return Ok(Rooms::connect_with(url, options).await?);
        }
        let data_dir = self.data_dir()?;
        if self.purpose != Purpose::Create {
            data_dir.refuse_if_mistyped()?;
        }
        let rooms = Rooms::open_with(data_dir.path, Options { purpose: self.purpose, ..options }).await?;
        // The process ends sooner if it never takes the sandbox apart, so one handle is leaked.
        std::mem::forget(rooms.clone());
        Ok(rooms)
    }

    pub fn options(&self) -> Options {
        let default = Options::default();
        let default_chars = if self.legacy_tools { legacy::MAX_MESSAGE_CHARS } else { default.max_message_chars };
        Options {
            max_message_chars: self.max_message_chars.unwrap_or(default_chars),
            require_entry: self.legacy_tools,
            file_events: !self.poll,
            sync: self.sync,
            lock_timeout: self.lock_timeout.map_or(default.lock_timeout, Duration::from_millis),
            ..default
        }
    }
}

/// Sessions belong to this machine, so they are kept in the data directory even if the rooms are in a database.
pub fn open_sessions(data_dir: &Path) -> Result<SessionStore> {
    platform::create_private_dir(data_dir).with_context(|| format!("cannot use {}", data_dir.display()))?;
    Ok(SessionStore::in_dir(data_dir))
}

/// Refuses a value such as `${HOME}`, which a client has passed on without expanding it.
pub fn refuse_unexpanded_variable(value: &str) -> Result<String, &'static str> {
    let starts_with_name = |text: &str| text.starts_with(|c: char| c.is_ascii_alphabetic());
    let has_braces = ["${", "{env:", "{{"].iter().any(|opening| value.contains(opening));
    let is_unix_variable = value.strip_prefix('$').is_some_and(starts_with_name);
    let is_windows_variable = value.strip_prefix('%').is_some_and(|rest| starts_with_name(rest) && rest.contains('%'));
    if has_braces || is_unix_variable || is_windows_variable {
        return Err("it holds a variable that was not expanded; put the value itself in the client's settings");
    }
    Ok(value.into())
}

fn non_empty(value: &Option<String>) -> Option<&str> {
    value.as_deref().filter(|value| !value.is_empty())
}

fn login_name() -> Option<String> {
    let from_variable = ["USER", "USERNAME", "LOGNAME"].iter().find_map(|name| std::env::var(name).ok());
    from_variable.or_else(|| whoami::username().ok())
}
