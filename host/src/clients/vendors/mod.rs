//! The clients that we support, in one module each. To add a client, write its module and name it in [`ALL`].

mod claude;
mod codex;
mod common;
mod copilot;
mod cursor;
mod gemini;
mod opencode;

use std::process::Command;

use anyhow::Result;
use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

pub use self::copilot::Narrowing;
use super::client::{Client, RunClient};
use super::headless::TurnSetup;
use crate::platform::Process;

static ALL: [Client; 6] =
    [claude::CLIENT, codex::CLIENT, gemini::CLIENT, opencode::CLIENT, copilot::CLIENT, cursor::CLIENT];

impl ValueEnum for Client {
    fn value_variants<'a>() -> &'a [Self] {
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name.into())
    }
}

/// The clients that can run without a terminal.
pub fn headless_clients() -> impl Iterator<Item = Client> {
    ALL.into_iter().filter(|client| client.headless.is_some())
}

pub fn run_clients() -> impl Iterator<Item = RunClient> {
    headless_clients().map(RunClient::Known).chain([RunClient::Acp])
}

/// Offers and accepts only [`run_clients`].
pub fn run_client_parser() -> impl TypedValueParser<Value = RunClient> {
    let by_name = |name: String| run_clients().find(|client| client.name() == name).ok_or("no such client");
    PossibleValuesParser::new(run_clients().map(RunClient::name)).try_map(by_name)
}

/// Sets the variables that known clients need in order to work safely over the Agent Client Protocol. Every agent gets
/// them all, since a command such as `npx …` does not show which it starts.
pub fn prepare_for_acp(turn: &TurnSetup, command: &mut Command) -> Result<()> {
    gemini::inherit_trust(turn, command)?;
    opencode::make_it_ask(turn, command)
}

/// The client that introduces itself to an MCP server by this name.
pub fn by_mcp_name(name: &str) -> Option<Client> {
    let name = name.to_ascii_lowercase();
    ALL.into_iter().find(|client| name.starts_with(client.mcp_name))
}

/// Whether a process is a client's daemon, which runs the sessions of all the user's terminals.
pub fn is_daemon(process: Process) -> bool {
    ALL.iter().any(|client| client.hooks.terminals_served_by(process).is_some())
}
