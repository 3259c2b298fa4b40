//! Flags and subcommands. The doc comments are the help text.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use clap::builder::BoolishValueParser;
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::mcp::legacy;
use crate::tools::Caller;
use crate::{Options, Rooms};

/// Chat rooms for AI coding agents. With no command, an MCP server on stdio.
#[derive(Parser)]
#[command(name = "agent-rooms", version)]
pub struct Cli {
    #[command(flatten)]
    pub settings: Settings,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub struct Settings {
    /// Where rooms/ is kept [default: ~/.agent-communication-mcp]
    #[arg(long, global = true, env = "AGENT_COMM_DATA_DIR", value_name = "DIR")]
    pub data_dir: Option<String>,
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

#[derive(Subcommand)]
pub enum Command {
    /// Run any tool and print its JSON
    Call {
        tool: String,
        /// The arguments; - reads them from stdin
        #[arg(default_value = "{}")]
        json: String,
    },
    /// Create a room
    Create {
        room: String,
        /// What it is for
        #[arg(long, short)]
        description: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// List the rooms
    Rooms(Format),
    /// Show the size and health of one room, or of all
    Status {
        room: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Post a message, as --agent or else under your login name
    Send(Send),
    /// Show a room's latest messages
    Read(Read),
    /// Show who is in a room
    Who {
        room: String,
        #[command(flatten)]
        format: Format,
    },
    /// Wait for your unread messages, in one room or all of yours
    Wait(Wait),
    /// Follow one room, or all, live
    Tail(Tail),
    /// Search message text, newest first
    Search(Search),
    /// Write the WASI component, for other hosts to run
    Component {
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Write a room's messages to stdout
    Export {
        room: String,
        #[arg(long, default_value = "jsonl")]
        format: ExportFormat,
    },
    /// Add the messages of an export or a log to a room, except those it has
    Import {
        room: String,
        /// - reads stdin
        file: PathBuf,
    },
}

#[derive(Args, Clone, Copy)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Send {
    pub room: String,
    #[arg(allow_hyphen_values = true)]
    pub text: String,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Read {
    pub room: String,
    /// How many, up to 1000 [default: 50]
    #[arg(long, short = 'n')]
    pub limit: Option<u32>,
    /// How many to skip
    #[arg(long)]
    pub offset: Option<u64>,
    /// Only those before this seq or id
    #[arg(long, value_name = "N")]
    pub before: Option<String>,
    /// The first ones after this seq or id
    #[arg(long, value_name = "N")]
    pub after: Option<String>,
    /// Only those addressed to you
    #[arg(long)]
    pub mentions_only: bool,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Wait {
    pub room: Option<String>,
    /// Seconds; 0 looks once [default: 30]
    #[arg(long, short)]
    pub timeout: Option<f64>,
    /// Only those addressed to you
    #[arg(long)]
    pub mentions_only: bool,
    /// Only replies to this seq or id
    #[arg(long, value_name = "N")]
    pub reply_to: Option<String>,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Tail {
    pub room: Option<String>,
    /// How many earlier messages to show first
    #[arg(long, short = 'n', default_value_t = 10)]
    pub lines: u32,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Search {
    /// Words that must all occur, in any letter case
    #[arg(required = true)]
    pub query: Vec<String>,
    /// Only this room
    #[arg(long, short)]
    pub room: Option<String>,
    /// Only this sender
    #[arg(long, value_name = "NAME")]
    pub from: Option<String>,
    /// Not before this date or time (UTC unless it has an offset)
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,
    /// Not after this date or time
    #[arg(long, value_name = "TIME")]
    pub until: Option<String>,
    /// Take the query as a regular expression
    #[arg(long)]
    pub regex: bool,
    /// How many, up to 1000 [default: 50]
    #[arg(long, short = 'n')]
    pub limit: Option<u32>,
    /// Continue an earlier search
    #[arg(long)]
    pub cursor: Option<String>,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ExportFormat {
    Jsonl,
    Markdown,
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
