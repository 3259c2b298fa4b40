//! `stop`: ends the run of one agent.

use anyhow::{Result, ensure};

use crate::cli::context::Settings;
use crate::cli::output::Format;

#[derive(clap::Args)]
pub struct Args {
    room: String,
    /// The agent
    name: String,
    #[command(flatten)]
    format: Format,
}

pub async fn run(settings: &Settings, Args { room, name, format }: Args) -> Result<()> {
    ensure!(settings.own_run()?.is_none(), "an agent that run has started cannot stop one. Ask a person for it.");
    let rooms = settings.open().await?;
    rooms.stop_run(&room, &settings.acting_name()?, &name).await?;
    format.print_success(&room, &format!("Told {name} to stop"))
}
