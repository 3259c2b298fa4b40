//! The flags that every command takes. The doc comments are the help text.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use clap::Args;
use clap::builder::BoolishValueParser;

use super::space;
use crate::backend::postgres::url::{self, Url};
use crate::clients::{Given, Notes};
use crate::mcp::legacy;
use crate::tools::Caller;
use crate::{Options, Rooms, platform};

#[derive(Args, Clone)]
#[command(next_help_heading = "Settings")]
pub struct Settings {
    /// Where rooms/ is kept [default: what init made here, or else ~/.agent-communication-mcp]
    #[arg(long, global = true, env = "AGENT_COMM_DATA_DIR", value_name = "DIR", value_parser = expanded)]
    data_dir: Option<String>,
    /// Keep the rooms in PostgreSQL instead: postgres://USER@HOST/DATABASE
    #[arg(long, global = true, env = "AGENT_COMM_DATABASE_URL", hide_env_values = true, value_name = "URL")]
    database_url: Option<String>,
    /// Act as this agent, and refuse any other name
    #[arg(long, global = true, env = "AGENT_COMM_AGENT_NAME", value_name = "NAME", value_parser = expanded)]
    agent: Option<String>,
    /// The longest message that can be sent, up to 65536 [default: 1000]
    #[arg(long, global = true, env = "AGENT_COMM_MAX_MESSAGE_CHARS", value_name = "N")]
    max_message_chars: Option<u64>,
    /// Flush each write to the disk, so that it survives a power loss
    #[arg(long, global = true, env = "AGENT_COMM_SYNC", value_parser = BoolishValueParser::new())]
    sync: bool,
    /// Milliseconds that a write may retry [default: 5000]
    #[arg(long, global = true, env = "AGENT_COMM_LOCK_TIMEOUT", value_name = "MS")]
    lock_timeout: Option<u64>,
    /// Look for messages five times a second, where no file events or notices arrive
    #[arg(long, global = true, env = "AGENT_COMM_POLL", value_parser = BoolishValueParser::new())]
    poll: bool,
    /// Stand in for agent-communication-mcp: its ten tools, its limits and its errors
    #[arg(long, global = true)]
    pub legacy_tools: bool,
    /// For a hook, where its session works.
    #[arg(skip)]
    pub working_dir: Option<PathBuf>,
}

/// Why a data directory is the one in use.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Flag,
    Variable,
    Space,
    Default,
}

impl std::fmt::Display for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Flag => "given with --data-dir",
            Self::Variable => "given in AGENT_COMM_DATA_DIR",
            Self::Space => "this repository's own, made by init",
            Self::Default => "the default, which all projects share; agent-rooms init gives a repository its own",
        })
    }
}

/// Refuses a reference to a variable that a client has passed on as it stands.
pub fn expanded(value: &str) -> Result<String, &'static str> {
    let names_variable =
        |sign| value.strip_prefix(sign).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic()));
    if ["${", "{env:", "{{"].iter().any(|opening| value.contains(opening))
        || names_variable('$')
        || (names_variable('%') && value[1..].contains('%'))
    {
        return Err("it holds a variable that was not expanded; put the value itself in the client's settings");
    }
    Ok(value.into())
}

/// Client configurations pass through no shell, so `~` is expanded here.
pub fn from_home(dir: PathBuf) -> anyhow::Result<PathBuf> {
    match dir.strip_prefix("~") {
        Ok(below) => Ok(std::env::home_dir().context("there is no home directory; set --data-dir")?.join(below)),
        Err(_) => Ok(dir),
    }
}

impl Settings {
    pub fn data_dir(&self) -> anyhow::Result<PathBuf> {
        Ok(self.locate()?.0)
    }

    pub fn locate(&self) -> anyhow::Result<(PathBuf, Source)> {
        let here = || self.working_dir.clone().or_else(|| std::env::current_dir().ok());
        let (dir, source) = match self.data_dir.as_ref().filter(|dir| !dir.is_empty()) {
            Some(dir) if std::env::var("AGENT_COMM_DATA_DIR").as_ref() == Ok(dir) => (dir.into(), Source::Variable),
            Some(dir) => (dir.into(), Source::Flag),
            None => match here().and_then(|here| space::find(&here)) {
                Some(space) => (space, Source::Space),
                None => ("~/.agent-communication-mcp".into(), Source::Default),
            },
        };
        let dir = from_home(dir)?;
        // Either would make a new, empty directory, and so split the team in silence.
        ensure!(!dir.to_string_lossy().ends_with('\r'), "the data directory's name ends in a carriage return: {dir:?}");
        ensure!(
            !space::is_of_a_missing_repository(&dir),
            "the repository of {} is gone. If it has moved, run agent-rooms setup again where it is now",
            dir.display()
        );
        Ok((dir, source))
    }

    /// Where the rooms are, if that depends on the working directory.
    pub fn whereabouts(&self) -> Option<String> {
        let (dir, source) = self.locate().ok().filter(|_| matches!(self.database_url(), Ok(None)))?;
        matches!(source, Source::Space | Source::Default)
            .then(|| format!("these are the rooms in {}, {source}", dir.display()))
    }

    /// They are about this machine's sessions, so they stay in the data directory whatever the store.
    pub fn notes(&self) -> anyhow::Result<Notes> {
        let dir = self.data_dir()?;
        platform::create_private_dir(&dir).with_context(|| format!("cannot use {}", dir.display()))?;
        Ok(Notes::of(&dir))
    }

    pub fn caller(&self) -> Caller {
        Caller {
            pinned: self.agent.clone().filter(|name| !name.is_empty()),
            may_delete: true,
            is_person: false,
            doubt: None,
        }
    }

    pub fn given_name(&self) -> Given {
        let name = self.caller().pinned;
        Given { is_from_variable: std::env::var("AGENT_COMM_AGENT_NAME").ok() == name, name }
    }

    /// The name under which a person at the command line acts.
    pub fn person(&self) -> anyhow::Result<String> {
        let login = || ["USER", "USERNAME", "LOGNAME"].iter().find_map(|name| std::env::var(name).ok());
        let name = self.caller().pinned.or_else(login).or_else(|| whoami::username().ok());
        name.context("your login name is unknown; give a name with --agent")
    }

    /// The flags that give another process these settings, less a password.
    pub fn flags(&self) -> anyhow::Result<Vec<String>> {
        let (dir, source) = self.locate()?;
        let data_dir = (source != Source::Default).then(|| std::path::absolute(dir)).transpose()?;
        // A name from the environment belongs to one session, not to the project.
        let agent = self.caller().pinned.filter(|_| !self.given_name().is_from_variable);
        let values = [
            ("--data-dir", data_dir.map(|dir| dir.display().to_string())),
            ("--database-url", self.database()?.map(|url| url.public)),
            ("--agent", agent),
            ("--max-message-chars", self.max_message_chars.map(|chars| chars.to_string())),
            ("--lock-timeout", self.lock_timeout.map(|ms| ms.to_string())),
        ];
        let switches = [("--sync", self.sync), ("--poll", self.poll), ("--legacy-tools", self.legacy_tools)];
        let values = values.into_iter().filter_map(|(flag, value)| Some([flag.into(), value?])).flatten();
        Ok(values.chain(switches.into_iter().filter(|(_, on)| *on).map(|(flag, _)| flag.into())).collect())
    }

    /// Not checked by clap, whose complaints quote the value.
    fn database_url(&self) -> anyhow::Result<Option<&str>> {
        let url = self.database_url.as_deref().filter(|url| !url.is_empty());
        url.filter(|url| !url::is_url(url))
            .map(expanded)
            .transpose()
            .map_err(|why| anyhow!("the database URL is not usable: {why}"))?;
        Ok(url)
    }

    pub fn database(&self) -> anyhow::Result<Option<Url>> {
        Ok(self.database_url()?.map(Url::parse).transpose()?)
    }

    pub async fn open(&self, on_progress: Option<fn(&str)>) -> anyhow::Result<Rooms> {
        let options = self.options(on_progress);
        Ok(match self.database_url()? {
            Some(url) => Rooms::connect_with(url, options).await,
            // The process ends sooner if it does not first take the sandbox apart.
            None => Rooms::open_with(self.data_dir()?, options).await.inspect(|rooms| std::mem::forget(rooms.clone())),
        }?)
    }

    pub fn options(&self, on_progress: Option<fn(&str)>) -> Options {
        let default = Options::default();
        let usual_chars = if self.legacy_tools { legacy::MAX_MESSAGE_CHARS } else { default.max_message_chars };
        Options {
            max_message_chars: self.max_message_chars.unwrap_or(usual_chars),
            require_entry: self.legacy_tools,
            file_events: !self.poll,
            sync: self.sync,
            lock_timeout: self.lock_timeout.map_or(default.lock_timeout, Duration::from_millis),
            on_progress,
            ..default
        }
    }
}
