//! With no command, the program is an MCP server on stdin and stdout.

use anyhow::Result;

use crate::cli::context::{Settings, open_sessions};
use crate::mcp;
use crate::mcp::connection::LocalConnection;

pub async fn run(settings: &Settings) -> Result<()> {
    let mut settings = settings.clone();
    let rooms = settings.open_without_progress().await?;
    let sessions = open_sessions(&settings.data_dir()?.path)?;
    let scope = settings.join_run(&sessions)?;
    let connection = LocalConnection::new(sessions, settings.configured_name(), scope);
    mcp::stdio::serve(rooms, settings.caller(), connection, settings.legacy_tools).await?;
    Ok(())
}
