//! Editing JSON settings, with their comments and layout kept.

use anyhow::{Context, Result, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::{remote, strict};
use crate::clients::launch::{Launch, SERVER_NAME};
use crate::clients::profile::{HookFormat, Profile};

/// Looser JSON than a client accepts is a mistake in the file, which we report instead of building on it.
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

/// Documents that hold no setting, only what we or a client put in every file.
const EMPTY_DOCUMENTS: [&str; 3] = ["{}", r#"{"version":1}"#, r#"{"$schema":"https://opencode.ai/config.json"}"#];

/// Says whether a hook's command is one that `setup` wrote.
pub type IsOurCommand<'a> = &'a dyn Fn(&str) -> bool;

/// The value of a settings file, without its comments.
pub fn to_value(profile: &Profile, text: &str) -> Result<Value> {
    Ok(parse(profile, text)?.to_serde_value().unwrap_or_default())
}

pub fn registered_launch(profile: &Profile, text: &str) -> Option<Launch> {
    let settings = to_value(profile, text).ok()?;
    let server = settings.get(profile.format.servers_key)?.get(SERVER_NAME)?;
    // `command` is either the program alone, or a list of all the words.
    let mut words = ["command", "args"]
        .into_iter()
        .flat_map(|key| server[key].as_array().map_or(std::slice::from_ref(&server[key]), Vec::as_slice))
        .filter_map(Value::as_str)
        .map(String::from);
    Some(Launch { program: words.next()?, flags: words.collect(), guards: false })
}

pub fn add_ours(profile: &Profile, file: &str, text: &str, launch: &Launch, is_ours: IsOurCommand) -> Result<String> {
    edit(profile, text, |root| {
        if file == profile.server_file {
            add_server(root, profile, launch)?;
        }
        if file == profile.hook_file {
            add_hooks(root, profile, launch, is_ours)?;
        }
        Ok(())
    })
}

pub fn remove_ours(profile: &Profile, file: &str, text: &str, is_ours: IsOurCommand) -> Result<String> {
    edit(profile, text, |root| {
        if file == profile.server_file {
            remove_server(root, profile);
        }
        if file == profile.hook_file {
            remove_hooks(root, profile, is_ours);
        }
        Ok(())
    })
}

fn parse(profile: &Profile, text: &str) -> Result<CstRootNode> {
    let options = ParseOptions {
        allow_comments: profile.format.allows_comments,
        allow_trailing_commas: profile.format.allows_trailing_commas,
        ..STRICT
    };
    let document = CstRootNode::parse(text, &options)?;
    strict::check(&document, &profile.format)?;
    Ok(document)
}

/// Gives `text` itself if `change` alters no value, and an empty text if it leaves no setting.
fn edit(profile: &Profile, text: &str, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    let document = parse(profile, text)?;
    let before = document.to_serde_value();
    change(&document.object_value_or_create().context("it is not a JSON object")?)?;
    if document.to_serde_value() == before {
        return Ok(text.into());
    }
    let edited = document.to_string();
    if EMPTY_DOCUMENTS.contains(&without_whitespace(&edited).as_str()) {
        return Ok(String::new());
    }
    Ok(edited)
}

fn add_server(root: &CstObject, profile: &Profile, launch: &Launch) -> Result<()> {
    let format = &profile.format;
    let server = child_object(&child_object(root, format.servers_key)?, SERVER_NAME)?;
    let before = server.to_serde_value().unwrap_or_default();
    ensure!(!has_url(&before), remote::REFUSAL);
    let mut fields = (format.server_entry)(launch).as_object().cloned().unwrap_or_default();
    if let Some((key, least)) = format.timeout
        && before[key].as_u64() < Some(least)
    {
        fields.insert(key.into(), least.into());
    }
    for (name, value) in fields {
        match server.get(&name) {
            Some(property) => property.set_value(to_input(value)),
            None => _ = server.append(&name, to_input(value)),
        }
    }
    Ok(())
}

fn remove_server(root: &CstObject, profile: &Profile) {
    let servers = root.object_value(profile.format.servers_key);
    let Some(server) = servers.and_then(|servers| servers.get(SERVER_NAME)) else { return };
    let fields = server.value().and_then(|value| value.to_serde_value()).unwrap_or_default();
    if has_url(&fields) && fields.get("command").is_none() {
        return;
    }
    server.remove();
    remove_if_empty(root, profile.format.servers_key);
}

fn has_url(server: &Value) -> bool {
    remote::URL_KEYS.iter().any(|key| server.get(key).is_some())
}

fn add_hooks(root: &CstObject, profile: &Profile, launch: &Launch, is_ours: IsOurCommand) -> Result<()> {
    let HookFormat::Entries(entry_for) = profile.format.hooks else { return Ok(()) };
    if profile.format.needs_version && root.get("version").is_none() {
        root.append("version", 1.into());
    }
    let hooks = child_object(root, "hooks")?;
    for &(event, point) in profile.events {
        let entry = entry_for(point, &launch.hook_command(profile.name, point)?);
        let entries = || hooks.array_value_or_create(event).with_context(|| format!("hooks.{event} is not a list"));
        let is_present = entries()?.elements().iter().any(|other| other.to_serde_value().as_ref() == Some(&entry));
        if !is_present {
            remove_from_list(&hooks, event, is_ours);
            entries()?.append(to_input(entry));
        }
    }
    Ok(())
}

fn remove_hooks(root: &CstObject, profile: &Profile, is_ours: IsOurCommand) {
    let Some(hooks) = root.object_value("hooks") else { return };
    let mut has_removed = false;
    for (event, _) in profile.events {
        has_removed |= remove_from_list(&hooks, event, is_ours);
    }
    if has_removed {
        remove_if_empty(root, "hooks");
    }
}

/// Removes our hooks from a list and from the groups in it, and then whatever that has left empty.
/// Returns whether it found any.
fn remove_from_list(parent: &CstObject, list_name: &str, is_ours: IsOurCommand) -> bool {
    let Some(list) = parent.array_value(list_name) else { return false };
    let mut has_removed = false;
    for entry in list.elements() {
        let mut is_emptied_group = false;
        if let Some(group) = entry.as_object()
            && remove_from_list(&group, "hooks", is_ours)
        {
            has_removed = true;
            is_emptied_group = group.get("hooks").is_none();
        }
        let is_our_hook = entry.to_serde_value().unwrap_or_default()["command"].as_str().is_some_and(is_ours);
        if is_our_hook || is_emptied_group {
            entry.remove();
            has_removed = true;
        }
    }
    if has_removed {
        remove_if_empty(parent, list_name);
    }
    has_removed
}

/// An object or a list that still holds a comment is not empty.
fn remove_if_empty(parent: &CstObject, name: &str) {
    let is_empty = |value: CstNode| matches!(without_whitespace(&value.to_string()).as_str(), "{}" | "[]");
    if let Some(property) = parent.get(name)
        && property.value().is_some_and(is_empty)
    {
        property.remove();
    }
}

fn without_whitespace(text: &str) -> String {
    text.split_whitespace().collect()
}

fn child_object(parent: &CstObject, name: &str) -> Result<CstObject> {
    parent.object_value_or_create(name).with_context(|| format!("{name} is not an object"))
}

fn to_input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => flag.into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(to_input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.into_iter().map(|(name, value)| (name, to_input(value))).collect())
        }
    }
}
