//! Chooses the editor for each kind of settings file.

use anyhow::{Result, ensure};

use super::json::{self, IsOurCommand};
use super::{plugin, toml};
use crate::clients::launch::Launch;
use crate::clients::profile::{HookFormat, Profile};

/// How the text of the client's server file starts our server, if it does.
pub fn registered_launch(profile: &Profile, text: &str) -> Option<Launch> {
    if is_toml(profile.server_file) { toml::registered_launch(text) } else { json::registered_launch(profile, text) }
}

/// Fails if the client would not read `file` as we do. `text` is what follows the byte order mark, if there is one.
pub fn check(profile: &Profile, file: &str, text: &str, has_byte_order_mark: bool) -> Result<()> {
    if !file.ends_with(".json") {
        return Ok(());
    }
    ensure!(
        !has_byte_order_mark || profile.format.allows_byte_order_mark,
        "it begins with a byte order mark, which {} does not accept; save it as UTF-8 without one",
        profile.name
    );
    json::to_value(profile, text).map(drop)
}

/// The text of `file` with our entries, which replace any that we wrote earlier.
pub fn add_ours(profile: &Profile, file: &str, text: &str, launch: &Launch, is_ours: IsOurCommand) -> Result<String> {
    match profile.format.hooks {
        HookFormat::Plugin(source) if file == profile.hook_file => plugin::write(profile.name, source, text, launch),
        _ if is_toml(file) => toml::add_ours(profile, text, launch),
        _ => json::add_ours(profile, file, text, launch, is_ours),
    }
}

/// The text of `file` without our entries. It is empty if nothing else was there.
pub fn remove_ours(profile: &Profile, file: &str, text: &str, is_ours: IsOurCommand) -> Result<String> {
    match profile.format.hooks {
        HookFormat::Plugin(source) if file == profile.hook_file => Ok(plugin::remove(source, text)),
        _ if is_toml(file) => toml::remove_ours(text),
        _ => json::remove_ours(profile, file, text, is_ours),
    }
}

fn is_toml(file: &str) -> bool {
    file.ends_with(".toml")
}
