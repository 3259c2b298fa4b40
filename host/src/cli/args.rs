//! Subcommands. The doc comments are the help text.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::oversight::Oversight;
use super::run::Run;
use super::settings::{Settings, expanded};
use super::tasks::Task;
use crate::clients::Client;
use crate::clients::run::keeper;

/// Chat rooms for AI coding agents. With no command, an MCP server on stdio.
#[derive(Parser)]
#[command(name = "agent-rooms", version)]
pub struct Cli {
    #[command(flatten)]
    pub settings: Settings,
    #[command(subcommand)]
    pub command: Option<Command>,
}

// Building the arguments of every command would take a tenth of a hook's time.
#[derive(Subcommand)]
#[command(defer = true)]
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
    /// Add, list and change a room's tasks
    #[command(subcommand)]
    Task(Task),
    #[command(flatten)]
    Oversight(Oversight),
    /// Give the git repository that you are in rooms of its own, shared by all its worktrees
    Init,
    /// Register the server and its hooks with a coding agent, in the current project
    Setup(Setup),
    /// Run an agent without a terminal: its client gets a turn whenever there is mail or a task for it
    Run(Run),
    #[command(hide = true, name = keeper::SUBCOMMAND)]
    Keep {
        #[arg(last = true)]
        words: Vec<OsString>,
    },
    /// What the hooks of setup run; reads the event's JSON from stdin
    Hook {
        client: Client,
        /// Wait beside an idle session, and wake it when a message comes
        #[arg(long)]
        watch: bool,
        /// Before a tool call, also refuse an edit to a path that another agent holds
        #[arg(long)]
        guard: bool,
    },
    /// Serve MCP over HTTP at /mcp, and a live web page
    Serve(Serve),
    /// Manage the tokens that HTTP clients need
    #[command(subcommand)]
    Token(Token),
    /// Check the store and this project's set-up, and say how to mend what is wrong
    Doctor,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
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
    /// Copy all rooms and tokens to an empty database or directory, and verify them; run it again to go on
    Copy {
        /// postgres://USER@HOST/DATABASE, or a directory
        #[arg(long, value_name = "URL_OR_DIR")]
        to: String,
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
    /// - reads stdin
    #[arg(allow_hyphen_values = true)]
    pub text: String,
    /// Attach a text file of up to 1 MiB; - reads stdin
    #[arg(long, value_name = "FILE")]
    pub attach: Option<PathBuf>,
    /// Answer the message with this seq or id
    #[arg(long, value_name = "N")]
    pub reply_to: Option<String>,
    /// Keep it open until those it addresses have replied
    #[arg(long)]
    pub expects_reply: bool,
    /// With --reply-to: approve or reject its attachment, or withdraw a request
    #[arg(long, value_name = "VERDICT")]
    pub verdict: Option<String>,
    /// Mark it as a person's [default: at a terminal, when no agent name is set]
    #[arg(long)]
    pub person: bool,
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
    /// Only the thread of this seq or id
    #[arg(long, value_name = "N")]
    pub thread: Option<String>,
    /// Print the attachment of this seq or id instead
    #[arg(long, value_name = "N")]
    pub attachment: Option<String>,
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
    /// Look in attachments too
    #[arg(long)]
    pub attachments: bool,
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

#[derive(Args)]
pub struct Setup {
    pub client: Client,
    /// Show the files as they would be, and change nothing
    #[arg(long)]
    pub print: bool,
    /// Take the server and the hooks out again
    #[arg(long)]
    pub remove: bool,
    /// Make claims binding: refuse an edit to a path that another agent holds
    #[arg(long)]
    pub guard: bool,
}

#[derive(Args)]
pub struct Serve {
    /// Port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7878")]
    pub listen: String,
    /// A host name under which clients reach this server, as through a reverse proxy; repeatable
    #[arg(long, value_name = "NAME", env = "AGENT_COMM_ALLOWED_HOSTS", value_delimiter = ',', value_parser = expanded)]
    pub allow_host: Vec<String>,
    /// Need no tokens; on loopback only
    #[arg(long)]
    pub no_auth: bool,
}

#[derive(Subcommand)]
pub enum Token {
    /// Make a token that acts as this agent, and print it; it cannot be shown again
    Add {
        name: String,
        /// Also allow clearing rooms
        #[arg(long)]
        admin: bool,
        /// Mark what it sends as a person's
        #[arg(long)]
        person: bool,
        /// Only for this room; repeatable. Other rooms do not exist for it
        #[arg(long, value_name = "ROOM")]
        room: Vec<String>,
    },
    /// List who has tokens
    List(Format),
    /// End all of an agent's tokens, at once
    Revoke { name: String },
}
