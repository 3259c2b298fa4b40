//! The flags that every command takes. The doc comments are the help text.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use clap::Args;
use clap::builder::BoolishValueParser;

use crate::mcp::legacy;
use crate::tools::Caller;
use crate::{Options, Rooms};

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub struct Settings {
    /// Where rooms/ is kept [default: ~/.agent-communication-mcp]
    #[arg(long, global = true, env = "AGENT_COMM_DATA_DIR", value_name = "DIR")]
    data_dir: Option<String>,
    /// Act as this agent, and refuse any other name
    #[arg(long, global = true, env = "AGENT_COMM_AGENT_NAME", value_name = "NAME")]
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
    /// Look for messages five times a second, on mounts that report no file events
    #[arg(long, global = true, env = "AGENT_COMM_POLL", value_parser = BoolishValueParser::new())]
    poll: bool,
    /// Stand in for agent-communication-mcp: its ten tools, its limits and its errors
    #[arg(long, global = true)]
    pub legacy_tools: bool,
}

impl Settings {
    /// Client configurations pass through no shell, so `~` is expanded here.
    pub fn data_dir(&self) -> anyhow::Result<PathBuf> {
        let dir = self.data_dir.as_deref().filter(|dir| !dir.is_empty()).unwrap_or("~/.agent-communication-mcp");
        match std::path::Path::new(dir).strip_prefix("~") {
            Ok(below) => Ok(std::env::home_dir().context("there is no home directory; set --data-dir")?.join(below)),
            Err(_) => Ok(dir.into()),
        }
    }

    pub fn caller(&self) -> Caller {
        Caller { pinned: self.agent.clone().filter(|name| !name.is_empty()), may_delete: true }
    }

    /// The name under which a person at the command line acts.
    pub fn person(&self) -> anyhow::Result<String> {
        let login = || ["USER", "USERNAME", "LOGNAME"].iter().find_map(|name| std::env::var(name).ok());
        let name = self.caller().pinned.or_else(login).or_else(|| whoami::username().ok());
        name.context("your login name is unknown; give a name with --agent")
    }

    /// The flags that give another process these settings.
    pub fn flags(&self) -> anyhow::Result<Vec<String>> {
        let data_dir =
            self.data_dir.as_ref().map(|_| anyhow::Ok(std::path::absolute(self.data_dir()?)?)).transpose()?;
        // A name from the environment belongs to one session, not to the project.
        let agent = self.caller().pinned.filter(|name| std::env::var("AGENT_COMM_AGENT_NAME").as_ref() != Ok(name));
        let values = [
            ("--data-dir", data_dir.map(|dir| dir.display().to_string())),
            ("--agent", agent),
            ("--max-message-chars", self.max_message_chars.map(|chars| chars.to_string())),
            ("--lock-timeout", self.lock_timeout.map(|ms| ms.to_string())),
        ];
        let switches = [("--sync", self.sync), ("--poll", self.poll), ("--legacy-tools", self.legacy_tools)];
        let values = values.into_iter().filter_map(|(flag, value)| Some([flag.into(), value?])).flatten();
        Ok(values.chain(switches.into_iter().filter(|(_, on)| *on).map(|(flag, _)| flag.into())).collect())
    }

    pub async fn open(&self, on_progress: Option<fn(&str)>) -> anyhow::Result<Rooms> {
        let default = Options::default();
        let usual_chars = if self.legacy_tools { legacy::MAX_MESSAGE_CHARS } else { default.max_message_chars };
        let options = Options {
            max_message_chars: self.max_message_chars.unwrap_or(usual_chars),
            require_entry: self.legacy_tools,
            file_events: !self.poll,
            sync: self.sync,
            lock_timeout: self.lock_timeout.map_or(default.lock_timeout, Duration::from_millis),
            on_progress,
            ..default
        };
        Ok(Rooms::open_with(self.data_dir()?, options).await?)
    }
}
