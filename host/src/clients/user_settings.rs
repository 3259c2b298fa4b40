//! Reading the settings that a user has given a client, to see what they would do to a turn.

use std::path::{Path, PathBuf};
use std::{env, fs};

use jsonc_parser::ParseOptions;
use serde_json::Value;

pub struct UserSettings {
    /// The file or the flag that they come from.
    pub source: String,
    pub value: Value,
}

impl UserSettings {
    /// A file that is missing or broken holds no settings. It is for the client to complain of a broken one.
    pub fn read(path: impl AsRef<Path>) -> Self {
        let text = fs::read_to_string(&path).unwrap_or_default();
        Self::parse(path.as_ref().display().to_string(), &text)
    }

    pub fn parse(source: String, text: &str) -> Self {
        let document = jsonc_parser::cst::CstRootNode::parse(without_byte_order_mark(text), &ParseOptions::default());
        Self { source, value: document.ok().and_then(|document| document.to_serde_value()).unwrap_or_default() }
    }

    /// The texts in the list at a JSON pointer, such as `/mcp/allowed`.
    pub fn list(&self, pointer: &str) -> Vec<&str> {
        let items = self.value.pointer(pointer).and_then(Value::as_array);
        items.into_iter().flatten().filter_map(Value::as_str).collect()
    }
}

/// The source that sets a switch to `position`, if no later layer sets it back.
pub fn source_of_switch<'a>(layers: &'a [UserSettings], pointer: &str, position: bool) -> Option<&'a str> {
    let last = layers.iter().rfind(|layer| layer.value.pointer(pointer).is_some_and(Value::is_boolean))?;
    (last.value.pointer(pointer)? == position).then_some(last.source.as_str())
}

/// Adds to the list under `key`, which is made if it is missing.
pub fn extend_list(object: &mut Value, key: &str, items: impl IntoIterator<Item = String>) {
    let mut list = object[key].as_array().cloned().unwrap_or_default();
    list.extend(items.into_iter().map(Value::from));
    object[key] = list.into();
}

pub fn without_byte_order_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// The directory that a variable names, or else `default` in the user's home.
pub fn config_dir(variable: &str, default: &str) -> PathBuf {
    match env::var_os(variable) {
        Some(dir) if !dir.is_empty() => dir.into(),
        _ => env::home_dir().unwrap_or_default().join(default),
    }
}

pub fn is_switched_on(variable: &str) -> bool {
    let value = env::var(variable).unwrap_or_default().trim().to_ascii_lowercase();
    ["1", "true", "yes", "on", "y"].contains(&value.as_str())
}

/// The top of the checkout that `dir` is in, or `dir` itself if it is in none.
pub fn checkout_root(dir: &Path) -> &Path {
    dir.ancestors().find(|ancestor| ancestor.join(".git").exists()).unwrap_or(dir)
}
