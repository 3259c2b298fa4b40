//! Editing JSON settings, with their comments and layout.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};

use super::{Client, Launch, SERVER};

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

/// Empty if nothing but our entries was there.
pub fn edit(text: &str, file: &str, client: Client, launch: Option<&Launch>) -> Result<String> {
    let document = CstRootNode::parse(text, &ParseOptions { allow_comments: client.allows_comments(), ..STRICT })?;
    let before = document.to_serde_value();
    let root = document.object_value_or_create().context("it is not a JSON object")?;
    if file == client.server_file() {
        edit_server(&root, launch)?;
    }
    if file == client.hook_file() {
        edit_hooks(&root, client, launch)?;
    }
    let edited = document.to_string();
    let bare: String = edited.split_whitespace().collect();
    Ok(match document.to_serde_value() {
        after if after == before => text.into(),
        _ if bare == "{}" || bare == r#"{"version":1}"# => String::new(),
        _ => edited,
    })
}

fn edit_server(root: &CstObject, launch: Option<&Launch>) -> Result<()> {
    if let Some(Launch { program, flags }) = launch {
        let server = object(&object(root, "mcpServers")?, SERVER)?;
        for (name, value) in [("command", json!(program)), ("args", json!(flags))] {
            match server.get(name) {
                Some(property) => property.set_value(input(value)),
                None => _ = server.append(name, input(value)),
            }
        }
    } else if let Some(ours) = root.object_value("mcpServers").and_then(|servers| servers.get(SERVER)) {
        ours.remove();
        prune(root, "mcpServers");
    }
    Ok(())
}

fn edit_hooks(root: &CstObject, client: Client, launch: Option<&Launch>) -> Result<()> {
    let Some(launch) = launch else {
        if let Some(hooks) = root.object_value("hooks")
            && client.events().filter(|(event, _)| remove_ours(&hooks, event, client)).count() > 0
        {
            prune(root, "hooks");
        }
        return Ok(());
    };
    if client == Client::Cursor && root.get("version").is_none() {
        root.append("version", 1.into());
    }
    let (hooks, command) = (object(root, "hooks")?, launch.hook_command(client)?);
    for (event, moment) in client.events() {
        let entry = client.hook_entry(moment, &command);
        let entries = || hooks.array_value_or_create(event).with_context(|| format!("hooks.{event} is not a list"));
        if !entries()?.elements().iter().any(|present| present.to_serde_value().as_ref() == Some(&entry)) {
            remove_ours(&hooks, event, client);
            entries()?.append(input(entry));
        }
    }
    Ok(())
}

/// Removes our hooks from a list, also from groups within it, and whatever that leaves empty.
fn remove_ours(parent: &CstObject, list: &str, client: Client) -> bool {
    let mut removed = false;
    for entry in parent.array_value(list).map(|list| list.elements()).unwrap_or_default() {
        let group = entry.as_object().filter(|group| remove_ours(group, "hooks", client));
        removed |= group.is_some() || is_ours(&entry, client);
        if group.is_some_and(|group| group.get("hooks").is_none()) || is_ours(&entry, client) {
            entry.remove();
        }
    }
    if removed {
        prune(parent, list);
    }
    removed
}

fn is_ours(hook: &CstNode, client: Client) -> bool {
    let hook = hook.to_serde_value().unwrap_or_default();
    hook["command"]
        .as_str()
        .is_some_and(|command| command.contains(SERVER) && command.contains(&format!(" hook {}", client.name())))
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
