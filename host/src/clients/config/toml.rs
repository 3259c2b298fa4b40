//! Editing Codex's `config.toml`.

use anyhow::{Context, Result, ensure};
use toml_edit::{Array, Document, DocumentMut, Item, Table, value};

use crate::clients::Client;
use crate::setup::{Launch, REMOTE, REMOTE_KEYS, SERVER};

const SERVERS: &str = "mcp_servers";
/// Codex passes a server only the variables that it is told to, while hooks get them all.
const PASSED_ON: [&str; 2] = ["AGENT_COMM_AGENT_NAME", "AGENT_COMM_DATA_DIR"];

pub fn registered(text: &str) -> Option<Launch> {
    let document = Document::parse(text).ok()?;
    let server = document.get(SERVERS)?.get(SERVER)?;
    let flags = server.get("args").and_then(Item::as_array).into_iter().flatten().filter_map(|flag| flag.as_str());
    Some(Launch {
        program: server.get("command")?.as_str()?.into(),
        flags: flags.map(Into::into).collect(),
        guards: false,
    })
}

pub fn edit(text: &str, client: Client, launch: Option<&Launch>) -> Result<String> {
    // The editor writes only line feeds.
    let plain = text.replace("\r\n", "\n");
    let document = Document::parse(plain.as_str())?;
    let servers = document.get(SERVERS);
    let ours = servers.and_then(|servers| servers.get(SERVER));
    let line = |item: &Item| plain[..item.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
    for (name, item) in [(SERVERS, servers), (SERVER, ours)] {
        item.into_iter().try_for_each(|item| {
            item.as_table_like().map(drop).with_context(|| format!("line {}: {name} is not a table", line(item)))
        })?;
    }
    let remote = ours.filter(|ours| REMOTE_KEYS.iter().any(|key| ours.get(key).is_some()));
    let edited = match (launch, ours) {
        (Some(launch), _) => {
            ensure!(remote.is_none(), "line {}: {REMOTE}", remote.map_or(0, line));
            let is_new_table = ours.is_none() && !servers.is_some_and(Item::is_inline_table);
            match is_new_table {
                true => append(&plain, &register("", client, launch)?),
                false => register(&plain, client, launch)?,
            }
        }
        (None, Some(ours)) if remote.is_none() || ours.get("command").is_some() => remove(&plain)?,
        (None, _) => return Ok(text.into()),
    };
    Ok(if text.contains("\r\n") { edited.replace('\n', "\r\n") } else { edited })
}

/// Below any last comments too, which may end another tool's section.
fn append(text: &str, table: &str) -> String {
    let gap = if text.is_empty() {
        ""
    } else if text.ends_with('\n') {
        "\n"
    } else {
        "\n\n"
    };
    format!("{text}{gap}{table}")
}

fn register(text: &str, client: Client, Launch { program, flags, .. }: &Launch) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let mut without_header = Table::new();
    without_header.set_implicit(true);
    let servers = document.entry(SERVERS).or_insert(Item::Table(without_header));
    let new_server = if servers.is_inline_table() { value(toml_edit::InlineTable::new()) } else { toml_edit::table() };
    let server = servers[SERVER].or_insert(new_server);
    (server["command"], server["args"]) = (value(program), value(Array::from_iter(flags)));
    server["env_vars"].or_insert(value(Array::from_iter(PASSED_ON)));
    if let Some((key, least)) = client.timeout().map(|(key, least)| (key, least as i64))
        && server.get(key).and_then(Item::as_integer) < Some(least)
    {
        server[key] = value(least);
    }
    Ok(document.to_string())
}

/// The editor would take the comments above our table with it, so they are parted from it first.
fn remove(text: &str) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let ours = document[SERVERS].as_table_like_mut().and_then(|servers| servers.remove(SERVER));
    let header =
        Document::parse(text)?[SERVERS][SERVER].as_table().filter(|table| !table.is_dotted()).and_then(Table::span);
    let comments = ours.as_ref().and_then(|ours| ours.as_table()?.decor().prefix()?.as_str()).unwrap_or_default();
    let mut edited = document.to_string();
    let above = header.and_then(|header| text[..header.start].strip_suffix(comments));
    if let Some(above) = above.filter(|above| comments.contains('#') && edited.starts_with(above)) {
        edited.insert_str(above.len(), &format!("{}\n", comments.trim_end()));
    }
    Ok(edited)
}
