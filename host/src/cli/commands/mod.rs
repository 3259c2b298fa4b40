//! The list of commands. Each has a module with its `Args` and its `run`.
//!
//! The doc comments of the variants here, and of the fields of each `Args`, are the help text. An `Args` itself has no
//! doc comment, because clap would show it in place of the variant's.

pub mod hook;

mod approved;
mod board;
mod call;
mod clear;
mod completions;
mod component;
mod copy;
mod create;
mod delete;
mod doctor;
mod export;
mod import;
mod init;
mod keep;
mod kick;
mod log;
mod narrow;
mod pause;
mod pin;
mod prune;
mod read;
mod redact;
mod resume;
mod rooms;
mod run;
mod search;
mod send;
mod serve;
mod setup;
mod status;
mod stdio;
mod stop;
mod tail;
mod task;
mod team;
mod token;
mod unpin;
mod wait;
mod who;

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{CommandFactory, Parser, Subcommand};

use crate::cli::context::Settings;
use crate::cli::output;
use crate::options::Purpose;
use crate::{Error, ErrorKind, minor_failures};

/// Chat rooms for AI coding agents. With no command, an MCP server on stdio.
#[derive(Parser)]
#[command(name = "agent-rooms", version)]
pub struct Cli {
    #[command(flatten)]
    settings: Settings,
    #[command(subcommand)]
    command: Option<Command>,
}

// With `defer`, clap builds only the chosen command's arguments. Building all would slow the start of each.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Run any tool and print its JSON
    Call(call::Args),
    /// Create a room
    Create(create::Args),
    /// List the rooms
    Rooms(rooms::Args),
    /// Show the size and health of one room, or of all
    Status(status::Args),
    /// Post a message, as --agent or else under your login name
    Send(send::Args),
    /// Show a room's latest messages
    Read(read::Args),
    /// Show who is in a room
    Who(who::Args),
    /// Wait for your unread messages, in one room or all of yours
    Wait(wait::Args),
    /// Show messages as they arrive, in one room or in all
    Tail(tail::Args),
    /// Search message text, newest first
    Search(search::Args),
    /// Add, list and change a room's tasks
    #[command(subcommand)]
    Task(task::Command),
    /// Show what needs you, what is stuck, what is being worked on and what is done
    Board(board::Args),
    /// Exit with 0 only if the bytes on stdin have been approved, and no rejection of them still stands
    Approved(approved::Args),
    /// Stop a room's agents
    Pause(pause::Args),
    /// End a pause
    Resume(resume::Args),
    /// Pin a message, so that all who enter the room or catch up see it
    Pin(pin::Args),
    /// Unpin a message
    Unpin(unpin::Args),
    /// Remove a member, and free its claims and tasks
    Kick(kick::Args),
    /// Erase a message, a task's words, or all that holds a text, from every file
    Redact(redact::Args),
    /// Drop old messages; tasks, pins, open requests and unread mail stay
    Prune(prune::Args),
    /// Drop all messages; tasks, pins and open requests stay
    Clear(clear::Args),
    /// Remove a room with all that is in it
    Delete(delete::Args),
    /// Give the current git repository its own rooms, shared by all its worktrees
    Init,
    /// Register the server and its hooks with a coding agent, in the current project
    Setup(setup::Args),
    /// Run an agent without a terminal: its client gets a turn whenever there is mail or a task for it
    Run(run::Args),
    /// Run a whole team of agents, whose work lands once it passes the check
    #[command(subcommand)]
    Team(team::Command),
    /// Stop an agent that run has started: its work is saved, and its task is freed for others
    Stop(stop::Args),
    /// Show the turns of an agent that run has started: what it was given, said, did and used
    Log(log::Args),
    #[command(hide = true, name = keep::NAME)]
    Keep(keep::Args),
    #[command(hide = true, name = narrow::NAME)]
    Narrow(narrow::Args),
    /// Handle a client's hook event, read as JSON from stdin; setup registers this command
    Hook(hook::Args),
    /// Serve MCP over HTTP at /mcp, and a live web page
    Serve(serve::Args),
    /// Manage the tokens that HTTP clients need
    #[command(subcommand)]
    Token(token::Command),
    /// Check the store and this project's setup, and say how to fix what is wrong
    Doctor,
    /// Print a completion script for a shell
    Completions(completions::Args),
    /// Write the WASI component, for other hosts to run
    Component(component::Args),
    /// Write a room's messages to stdout
    Export(export::Args),
    /// Add the messages of an export or a log to a room, skipping those that it already has
    Import(import::Args),
    /// Copy all rooms and tokens to an empty database or directory, and verify them; run it again to resume
    Copy(copy::Args),
}

impl Command {
    fn purpose(&self) -> Purpose {
        match self {
            Self::Call(args) => args.purpose(),
            Self::Approved(_)
            | Self::Board(_)
            | Self::Copy(_)
            | Self::Doctor
            | Self::Export(_)
            | Self::Log(_)
            | Self::Read(_)
            | Self::Rooms(_)
            | Self::Search(_)
            | Self::Status(_)
            | Self::Tail(_)
            | Self::Task(task::Command::List(_) | task::Command::Show(_))
            | Self::Team(team::Command::Report(_))
            | Self::Token(token::Command::List(_))
            | Self::Who(_) => Purpose::Read,
            Self::Clear(_)
            | Self::Delete(_)
            | Self::Hook(_)
            | Self::Import(_)
            | Self::Kick(_)
            | Self::Pause(_)
            | Self::Pin(_)
            | Self::Prune(_)
            | Self::Redact(_)
            | Self::Resume(_)
            | Self::Send(_)
            | Self::Stop(_)
            | Self::Task(_)
            | Self::Team(team::Command::Clean)
            | Self::Token(token::Command::Revoke { .. })
            | Self::Unpin(_)
            | Self::Wait(_) => Purpose::Change,
            Self::Completions(_)
            | Self::Component(_)
            | Self::Create(_)
            | Self::Init
            | Self::Keep(_)
            | Self::Narrow(_)
            | Self::Run(_)
            | Self::Serve(_)
            | Self::Setup(_)
            | Self::Team(_)
            | Self::Token(_) => Purpose::Create,
        }
    }

    fn destroys(&self) -> bool {
        matches!(self, Self::Clear(_) | Self::Delete(_) | Self::Prune(_) | Self::Redact(_))
    }
}

pub async fn run(Cli { mut settings, command }: Cli) -> Result<ExitCode> {
    // A hook starts the log itself, because its data directory depends on the event that it has yet to read.
    let is_hook = matches!(command, Some(Command::Hook(_)));
    if !is_hook && let Ok(data_dir) = settings.data_dir() {
        minor_failures::log_in(&data_dir.path);
    }
    let Some(command) = command else {
        stdio::run(&settings).await?;
        return Ok(ExitCode::SUCCESS);
    };
    // An agent under `run` has no tool that destroys, and its shell must not be a way around that.
    if command.destroys() && settings.own_run()?.is_some() {
        bail!("an agent that run has started cannot erase anything. Ask a person for it.");
    }
    settings.purpose = command.purpose();
    let outcome = dispatch(&settings, command).await;
    if outcome.as_ref().is_err_and(is_room_not_found) {
        output::warn_if_any(settings.data_dir_hint().as_deref());
    }
    outcome
}

async fn dispatch(settings: &Settings, command: Command) -> Result<ExitCode> {
    match command {
        Command::Call(args) => call::run(settings, args).await?,
        Command::Create(args) => create::run(settings, args).await?,
        Command::Rooms(args) => rooms::run(settings, args).await?,
        Command::Status(args) => status::run(settings, args).await?,
        Command::Send(args) => send::run(settings, args).await?,
        Command::Read(args) => read::run(settings, args).await?,
        Command::Who(args) => who::run(settings, args).await?,
        Command::Wait(args) => wait::run(settings, args).await?,
        Command::Tail(args) => tail::run(settings, args).await?,
        Command::Search(args) => search::run(settings, args).await?,
        Command::Task(command) => task::run(settings, command).await?,
        Command::Board(args) => board::run(settings, args).await?,
        Command::Approved(args) => approved::run(settings, args).await?,
        Command::Pause(args) => pause::run(settings, args).await?,
        Command::Resume(args) => resume::run(settings, args).await?,
        Command::Pin(args) => pin::run(settings, args).await?,
        Command::Unpin(args) => unpin::run(settings, args).await?,
        Command::Kick(args) => kick::run(settings, args).await?,
        Command::Redact(args) => redact::run(settings, args).await?,
        Command::Clear(args) => clear::run(settings, args).await?,
        Command::Prune(args) => prune::run(settings, args).await?,
        Command::Delete(args) => delete::run(settings, args).await?,
        Command::Init => init::run(settings).await?,
        Command::Setup(args) => setup::run(settings, args)?,
        Command::Run(args) => run::run(settings, args).await?,
        Command::Team(command) => return team::run(settings, command).await,
        Command::Stop(args) => stop::run(settings, args).await?,
        Command::Log(args) => log::run(settings, args).await?,
        Command::Keep(args) => return keep::run(args).await,
        Command::Narrow(args) => narrow::run(&args)?,
        Command::Hook(args) => return Ok(hook::run(settings, args).await),
        Command::Serve(args) => serve::run(settings, args).await?,
        Command::Token(command) => token::run(settings, command).await?,
        Command::Doctor => doctor::run(settings).await?,
        Command::Completions(args) => completions::run(Cli::command(), args)?,
        Command::Component(args) => component::run(args)?,
        Command::Export(args) => export::run(settings, args).await?,
        Command::Import(args) => import::run(settings, args).await?,
        Command::Copy(args) => copy::run(settings, args).await?,
    }
    Ok(ExitCode::SUCCESS)
}

fn is_room_not_found(error: &anyhow::Error) -> bool {
    error.downcast_ref::<Error>().is_some_and(|error| error.kind == ErrorKind::RoomNotFound)
}
