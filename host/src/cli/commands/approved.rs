//! `approved`: tells a script whether exactly these bytes have been approved.

use anyhow::{Result, ensure};

use crate::cli::context::Settings;
use crate::cli::input;
use crate::cli::output::{Format, escape};

#[derive(clap::Args)]
pub struct Args {
    room: String,
    #[command(flatten)]
    format: Format,
    /// Count only this agent's approval
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
}

pub async fn run(settings: &Settings, Args { room, format, by }: Args) -> Result<()> {
    let rooms = settings.open().await?;
    let content = input::read_stdin_bytes()?;
    let approval = rooms.approved(&room, &content, by.as_deref()).await?;
    // Without an approval, the reason is printed as the error instead.
    format.print(&approval, || if approval.approved { escape::line(&approval.reason) } else { String::new() })?;
    ensure!(approval.approved, approval.reason);
    Ok(())
}
