//! Talking to any agent that speaks the Agent Client Protocol: JSON-RPC on its stdin and stdout, one message a line.

mod call;
mod dialect;
mod dialogue;
mod permissions;
mod progress;
mod workplace;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub use self::dialogue::{AcpTurn, OurServer};
pub use self::permissions::Permissions;
use super::headless::{ClientOptions, TurnSetup};
use super::vendors;

/// Fails if an agent cannot be given these options.
pub fn check(options: &ClientOptions) -> Result<()> {
    program(options)?;
    options.allowed_prefixes()?;
    ensure!(options.model.is_none(), "acp takes no model of its own. Name the model in the agent's command.");
    Ok(())
}

/// The agent's command, which is all of the user's arguments.
pub fn command(turn: &TurnSetup) -> Result<Command> {
    let mut command = Command::new(program(turn.options)?);
    command.args(&turn.options.arguments.0[1..]);
    vendors::prepare_for_acp(turn, &mut command)?;
    Ok(command)
}

/// A relative path starts from the user's directory, since the agent must not be able to replace its own program.
fn program(options: &ClientOptions) -> Result<PathBuf> {
    let program = options.arguments.0.first().filter(|program| !program.is_empty()).map(Path::new).context(
        r#"acp needs the agent's command, as in `run acp -- gemini --acp`, or args = ["gemini", "--acp"] in a team"#,
    )?;
    Ok(if program.components().count() > 1 { options.project_dir.join(program) } else { program.into() })
}
