//! Editing JSON settings, with their comments and layout.

use anyhow::{Context, Result, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};

use crate::clients::Client;
use crate::setup::{Launch, REMOTE, REMOTE_KEYS, SERVER};

/// Anything looser is a mistake that the client would trip over.
const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_trailing_commas: false,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// What we, or a client, put in a file that would otherwise be empty.
const LEFT_OVER: [&str; 2] = [r#"{"version":1}"#, r#"{"$schema":"https://opencode.ai/config.json"}"#];

/// Whether `setup` wrote a hook's command.
type IsOurs<'a> = &'a dyn Fn(&str) -> bool;

fn parse(text: &str, client: Client) -> Result<CstRootNode> {
    let (allow_comments, allow_trailing_commas) = (client.allows_comments(), client.allows_trailing_commas());
    Ok(CstRootNode::parse(text, &ParseOptions { allow_comments, allow_trailing_commas, ..STRICT })?)
}

/// Without its comments.
pub fn value(text: &str, client: Client) -> Result<Value> {
    Ok(parse(text, client)?.to_serde_value().unwrap_or_default())
}

pub fn registered(text: &str, client: Client) -> Option<Launch> {
    let server = value(text, client).ok()?.get(client.servers_key())?.get(SERVER)?.clone();
    // The command is a word, or all of them.
    let words =
        ["command", "args"].map(|key| server[key].as_array().cloned().unwrap_or(vec![server[key].clone()])).concat();
    let mut words = words.iter().filter_map(Value::as_str).map(String::from);
    Some(Launch { program: words.next()?, flags: words.collect(), guards: false })
}

/// Empty if nothing but our entries was there.
pub fn edit(text: &str, file: &str, client: Client, launch: Option<&Launch>, is_ours: IsOurs) -> Result<String> {
    let document = parse(text, client)?;
    let before = document.to_serde_value();
    let root = document.object_value_or_create().context("it is not a JSON object")?;
    if file == client.server_file() {
        edit_server(&root, client, launch)?;
    }
    if file == client.hook_file() {
        edit_hooks(&root, client, launch, is_ours)?;
    }
    let edited = document.to_string();
    let bare: String = edited.split_whitespace().collect();
    Ok(match document.to_serde_value() {
        after if after == before => text.into(),
        _ if bare == "{}" || LEFT_OVER.contains(&&*bare) => String::new(),
        _ => edited,
    })
}

fn edit_server(root: &CstObject, client: Client, launch: Option<&Launch>) -> Result<()> {
    let servers = client.servers_key();
    let present = root.object_value(servers).and_then(|servers| servers.get(SERVER));
    let was = present.as_ref().and_then(|server| server.value()?.to_serde_value()).unwrap_or_default();
    let is_remote = REMOTE_KEYS.iter().any(|key| was.get(key).is_some());
    if let Some(launch) = launch {
        ensure!(!is_remote, REMOTE);
        let server = object(&object(root, servers)?, SERVER)?;
        let timeout = client.timeout().filter(|(key, least)| was[key].as_u64() < Some(*least));
        let timeout = timeout.map(|(key, least)| (key.to_owned(), json!(least)));
        for (name, value) in client.server_entry(launch).as_object().cloned().into_iter().flatten().chain(timeout) {
            match server.get(&name) {
                Some(property) => property.set_value(input(value)),
                None => _ = server.append(&name, input(value)),
            }
        }
    } else if let Some(ours) = present.filter(|_| !is_remote || was.get("command").is_some()) {
        ours.remove();
        prune(root, servers);
    }
    Ok(())
}

fn edit_hooks(root: &CstObject, client: Client, launch: Option<&Launch>, is_ours: IsOurs) -> Result<()> {
    let Some(launch) = launch else {
        if let Some(hooks) = root.object_value("hooks")
            && client.events().iter().filter(|(event, _)| remove_ours(&hooks, event, is_ours)).count() > 0
        {
            prune(root, "hooks");
        }
        return Ok(());
    };
    if client.has_version() && root.get("version").is_none() {
        root.append("version", 1.into());
    }
    let hooks = object(root, "hooks")?;
    for &(event, moment) in client.events() {
        let entry = client.hook_entry(moment, &launch.hook_command(client, moment)?);
        let entries = || hooks.array_value_or_create(event).with_context(|| format!("hooks.{event} is not a list"));
        if !entries()?.elements().iter().any(|present| present.to_serde_value().as_ref() == Some(&entry)) {
            remove_ours(&hooks, event, is_ours);
            entries()?.append(input(entry));
        }
    }
    Ok(())
}

/// Removes our hooks from a list, also from groups within it, and whatever that leaves empty.
fn remove_ours(parent: &CstObject, list: &str, is_ours: IsOurs) -> bool {
    let mut removed = false;
    for entry in parent.array_value(list).map(|list| list.elements()).unwrap_or_default() {
        let group = entry.as_object().filter(|group| remove_ours(group, "hooks", is_ours));
        let is_our_hook = entry.to_serde_value().unwrap_or_default()["command"].as_str().is_some_and(is_ours);
        removed |= group.is_some() || is_our_hook;
        if group.is_some_and(|group| group.get("hooks").is_none()) || is_our_hook {
            entry.remove();
        }
    }
    if removed {
        prune(parent, list);
    }
    removed
}

fn prune(parent: &CstObject, name: &str) {
    let is_empty = |value: CstNode| matches!(&*value.to_string().split_whitespace().collect::<String>(), "{}" | "[]");
    if let Some(property) = parent.get(name).filter(|property| property.value().is_some_and(is_empty)) {
        property.remove();
    }
}

fn object(parent: &CstObject, name: &str) -> Result<CstObject> {
    parent.object_value_or_create(name).with_context(|| format!("{name} is not an object"))
}

fn input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => flag.into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.into_iter().map(|(name, value)| (name, input(value))).collect())
        }
    }
}
