//! Editing Codex's `config.toml`, with its comments and layout kept.

use anyhow::{Result, bail, ensure};
use toml_edit::{Array, Document, DocumentMut, InlineTable, Item, Table, value};

use super::line_ends::{self, with_line_feeds};
use super::remote;
use crate::clients::launch::{Launch, SERVER_NAME};
use crate::clients::profile::Profile;
use crate::env;

const SERVERS_KEY: &str = "mcp_servers";
/// Codex gives hooks its whole environment, but a server only the variables that are listed.
const PASSED_VARIABLES: [&str; 2] = [env::AGENT_NAME, env::DATA_DIR];

pub fn registered_launch(text: &str) -> Option<Launch> {
    let document = Document::parse(text).ok()?;
    let server = document.get(SERVERS_KEY)?.get(SERVER_NAME)?;
    let program = server.get("command")?.as_str()?;
    let flags = server.get("args").and_then(Item::as_array).into_iter().flatten().filter_map(|flag| flag.as_str());
    Some(Launch { program: program.into(), flags: flags.map(String::from).collect(), guards: false })
}

pub fn add_ours(profile: &Profile, original: &str, launch: &Launch) -> Result<String> {
    let text = with_line_feeds(original);
    let document = Document::parse(text.as_str())?;
    let server = find_server(&document, &text)?;
    if let Some(server) = server
        && has_url(server)
    {
        bail!("line {}: {}", line_number(server, &text), remote::REFUSAL);
    }
    let needs_new_table = server.is_none() && !document.get(SERVERS_KEY).is_some_and(Item::is_inline_table);
    let edited = if needs_new_table {
        append_table(&text, &set_server(profile, "", launch)?)
    } else {
        set_server(profile, &text, launch)?
    };
    Ok(line_ends::restore(original, &edited))
}

pub fn remove_ours(original: &str) -> Result<String> {
    let text = with_line_feeds(original);
    let document = Document::parse(text.as_str())?;
    match find_server(&document, &text)? {
        Some(server) if !has_url(server) || server.get("command").is_some() => {
            Ok(line_ends::restore(original, &remove_server(server, &text)?))
        }
        _ => Ok(original.into()),
    }
}

/// Our server's entry, if there is one. Fails if it, or the list of servers, is not a table.
fn find_server<'a>(document: &'a Table, text: &str) -> Result<Option<&'a Item>> {
    let Some(servers) = document.get(SERVERS_KEY) else { return Ok(None) };
    ensure!(servers.is_table_like(), "line {}: {SERVERS_KEY} is not a table", line_number(servers, text));
    let Some(server) = servers.get(SERVER_NAME) else { return Ok(None) };
    ensure!(server.is_table_like(), "line {}: {SERVER_NAME} is not a table", line_number(server, text));
    Ok(Some(server))
}

fn line_number(item: &Item, text: &str) -> usize {
    let start = item.span().map_or(0, |span| span.start);
    text[..start].matches('\n').count() + 1
}

fn has_url(server: &Item) -> bool {
    remote::URL_KEYS.iter().any(|key| server.get(key).is_some())
}

/// The table goes below any comments at the end of the file, since these may close another tool's section.
fn append_table(text: &str, table: &str) -> String {
    if text.is_empty() {
        table.into()
    } else if text.ends_with('\n') {
        format!("{text}\n{table}")
    } else {
        format!("{text}\n\n{table}")
    }
}

fn set_server(profile: &Profile, text: &str, launch: &Launch) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let mut without_header = Table::new();
    without_header.set_implicit(true);
    let servers = document.entry(SERVERS_KEY).or_insert(Item::Table(without_header));
    let new_server = if servers.is_inline_table() { value(InlineTable::new()) } else { toml_edit::table() };
    let server = servers[SERVER_NAME].or_insert(new_server);
    server["command"] = value(&launch.program);
    server["args"] = value(Array::from_iter(&launch.flags));
    server["env_vars"].or_insert(value(Array::from_iter(PASSED_VARIABLES)));
    if let Some((key, least)) = profile.format.timeout
        && server.get(key).and_then(Item::as_integer) < Some(least as i64)
    {
        server[key] = value(least as i64);
    }
    Ok(document.to_string())
}

fn remove_server(server: &Item, text: &str) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let removed = document[SERVERS_KEY].as_table_like_mut().and_then(|servers| servers.remove(SERVER_NAME));
    let mut edited = document.to_string();

    // The editor has removed the comments above our table along with it. They are the user's, so they go back.
    let comments = removed.as_ref().and_then(|item| item.as_table()?.decor().prefix()?.as_str()).unwrap_or_default();
    if comments.contains('#')
        && let Some(table) = server.as_table()
        && !table.is_dotted()
        && let Some(header) = table.span()
        && let Some(text_above) = text[..header.start].strip_suffix(comments)
        && edited.starts_with(text_above)
    {
        edited.insert_str(text_above.len(), &format!("{}\n", comments.trim_end()));
    }
    Ok(edited)
}
