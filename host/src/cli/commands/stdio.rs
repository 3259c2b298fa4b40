//! With no command, the program is an MCP server on stdin and stdout.

use anyhow::Result;

use crate::cli::context::{Settings, open_sessions};
use crate::mcp::connection::LocalConnection;
use crate::runner::{Addition, RunFiles};
use crate::{hooks, mcp};

pub async fn run(settings: &Settings) -> Result<()> {
    let mut settings = settings.clone();
    let rooms = settings.open_without_progress().await?;
    let data_dir = settings.data_dir()?.path;
    let sessions = open_sessions(&data_dir)?;
    let scope = settings.join_run(&sessions)?;
    if let Some(scope) = &scope {
        Addition::Server.mark_present(&data_dir, &scope.agent);
    }
    let connection = LocalConnection::new(sessions, settings.configured_name(), scope);
    let store = settings.describe_store(&data_dir)?;
    let after_clear = RunFiles::eraser(Some(data_dir));
    let serving = mcp::stdio::serve(rooms.clone(), settings.caller(), connection, settings.legacy_tools, after_clear);
    hooks::answer_during(&rooms, &store, serving).await
}
