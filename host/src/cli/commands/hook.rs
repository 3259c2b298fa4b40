//! `hook`: handles one event of a client, such as the end of a tool call.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};

use crate::cli::context::{Settings, open_sessions};
use crate::cli::output::escape;
use crate::clients::{Client, HookEvent, HookPoint};
use crate::hooks::Hook;
use crate::minor_failures;
use crate::options::Purpose;
use crate::runner::Addition;

/// With this exit status, Claude Code wakes the session and shows it our stderr.
const WAKE_STATUS: u8 = 2;

#[derive(clap::Args)]
pub struct Args {
    client: Client,
    /// Keep running while the session is idle, and wake it when a message comes
    #[arg(long)]
    watch: bool,
    /// Before a tool call, also refuse an edit to a path that another agent holds
    #[arg(long)]
    guard: bool,
}

// The command line of a program that has no command but this one. Building the list of all commands would take longer
// than the rest of a hook. This is no doc comment, because clap would keep one as help text.
#[derive(Parser)]
pub struct Alone {
    #[command(flatten)]
    settings: Settings,
    #[command(subcommand)]
    command: OnlyCommand,
}

#[derive(clap::Subcommand)]
enum OnlyCommand {
    Hook(Args),
}

impl Alone {
    /// `None` for another command, a mistake or a call for help, which are left to the parser of all commands.
    pub fn from_command_line() -> Option<Self> {
        if is_being_called() { Self::try_parse().ok() } else { None }
    }

    pub async fn run(self) -> ExitCode {
        let OnlyCommand::Hook(args) = self.command;
        run(&self.settings, args).await
    }
}

pub async fn run(settings: &Settings, args: Args) -> ExitCode {
    match handle_event(settings.clone(), args).await {
        Ok(status) => status,
        Err(error) => report_and_exit_zero(&error),
    }
}

async fn handle_event(mut settings: Settings, args: Args) -> Result<ExitCode> {
    let event = HookEvent::read(io::stdin().lock()).context("the input is not the JSON of a hook event")?;
    settings.purpose = Purpose::Change;
    settings.working_dir.clone_from(&event.cwd);
    let data_dir = settings.data_dir()?.path;
    minor_failures::log_in(&data_dir);
    // The hook of a new session can run before its server has made the directory. If a later hook finds none, it was
    // removed, and must stay so. Beside a database it holds no rooms, and the hook must go on to guard those.
    let starts_session = args.client.events.contains(&(event.hook_event_name.as_str(), HookPoint::SessionStart));
    let may_create = || (starts_session && !event.is_compaction()) || !matches!(settings.database(), Ok(None));
    ensure!(data_dir.exists() || may_create(), "the data directory {} does not exist", data_dir.display());
    let sessions = open_sessions(&data_dir)?;
    let scope = settings.join_run(&sessions)?;
    if let Some(scope) = &scope {
        Addition::Hooks.mark_present(&data_dir, &scope.agent);
    }
    let Some(hook) = Hook::new(args.client, event, sessions, &settings.configured_name(), scope) else {
        return Ok(ExitCode::SUCCESS);
    };
    // Many events do not need the rooms, so it is left to the hook to await this.
    let open_rooms = settings.open_without_progress();
    if args.watch {
        let should_wake = hook.watch(open_rooms).await?;
        return Ok(if should_wake { WAKE_STATUS.into() } else { ExitCode::SUCCESS });
    }
    // If the store cannot be described, opening it reports why.
    let store = settings.describe_store(&data_dir).ok();
    hook.respond(store.as_deref(), open_rooms, args.guard).await?;
    Ok(ExitCode::SUCCESS)
}

/// A hook that fails must not break the agent's turn. Even a usage error must not exit with its usual status, 2,
/// because clients take that as an order to block the action.
pub fn report_and_exit_zero(error: &anyhow::Error) -> ExitCode {
    let text = escape::block(&format!("{error:#}"), "");
    minor_failures::tolerate("report a hook's error", writeln!(io::stderr(), "agent-rooms hook: {text}"));
    ExitCode::SUCCESS
}

/// Whether this process was started as a hook. This works on a command line that clap has refused.
pub fn is_being_called() -> bool {
    let words: Vec<_> = std::env::args_os().collect();
    words.windows(2).any(|pair| pair[0] == "hook" && Client::from_str(&pair[1].to_string_lossy(), false).is_ok())
}
