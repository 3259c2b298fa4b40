//! Editing Codex's `config.toml`.

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::{Launch, SERVER};

/// Codex passes a server only the variables that it is told to, while hooks get them all.
const PASSED_ON: [&str; 2] = ["AGENT_COMM_AGENT_NAME", "AGENT_COMM_DATA_DIR"];

pub fn edit(text: &str, launch: Option<&Launch>) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let mut without_header = Table::new();
    without_header.set_implicit(true);
    let servers = document.entry("mcp_servers").or_insert(Item::Table(without_header));
    let new_server = if servers.is_inline_table() { value(toml_edit::InlineTable::new()) } else { toml_edit::table() };
    let servers = servers.as_table_like_mut().context("mcp_servers is not a table")?;
    if let Some(Launch { program, flags }) = launch {
        let server =
            servers.entry(SERVER).or_insert(new_server).as_table_like_mut().context("our entry is not a table")?;
        server.insert("command", value(program));
        server.insert("args", value(Array::from_iter(flags)));
        server.entry("env_vars").or_insert(value(Array::from_iter(PASSED_ON)));
    } else if servers.remove(SERVER).is_none() {
        return Ok(text.into());
    }
    // The editor writes only line feeds.
    let edited = document.to_string();
    Ok(if text.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited })
}
