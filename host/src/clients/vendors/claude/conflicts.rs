//! The arguments and settings with which a turn of Claude Code would be without our server or hooks.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::clients::custom_agents;
use crate::clients::headless::{ClientOptions, NO_HOOKS, NO_TOOLS, NO_TURN};
use crate::clients::launch::SERVER_NAME;
use crate::clients::user_settings::{UserSettings, checkout_root, config_dir, is_switched_on, source_of_switch};

const CONFIG_DIR_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
/// These do what `--bare` and `--safe-mode` do.
const HOOKLESS_VARIABLES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];
/// Each of these rules matches all our tools.
const RULES_FOR_OUR_TOOLS: [&str; 4] = ["mcp__agent-rooms", "mcp__agent-rooms__*", "mcp__*", "*"];
const MANAGED_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode\managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

/// Fails, naming what to change, if a turn in `dir` would meet one of them.
pub fn check(dir: &Path, options: &ClientOptions) -> Result<()> {
    check_arguments(dir, options)?;
    let layers = settings_layers(dir, options);
    check_settings(&layers)?;
    check_custom_agent(dir, options, &layers)?;
    if let Some(variable) = HOOKLESS_VARIABLES.into_iter().find(|variable| is_switched_on(variable)) {
        bail!("unset {variable}. With it, {NO_HOOKS}.");
    }
    let state = UserSettings::read(config_dir(CONFIG_DIR_VARIABLE, "").join(".claude.json"));
    let project = checkout_root(&options.project_dir).to_string_lossy();
    let disabled = state.value["projects"][&*project]["disabledMcpServers"].as_array();
    ensure!(
        !disabled.is_some_and(|names| names.contains(&SERVER_NAME.into())),
        "{} lists {SERVER_NAME} under disabledMcpServers for this project. Enable it with /mcp in Claude Code.",
        state.source
    );
    Ok(())
}

fn check_arguments(dir: &Path, options: &ClientOptions) -> Result<()> {
    let arguments = &options.arguments;
    arguments.refuse(&["--bare", "--safe-mode"], NO_HOOKS)?;
    arguments.refuse(
        &["--output-format", "--input-format", "--bg", "--background", "--cloud", "--worktree", "-w"],
        NO_TURN,
    )?;
    let denied = arguments.items(&["--disallowedTools", "--disallowed-tools"]);
    for rule in denied.iter().flat_map(|rules| rules.split(' ')) {
        // A star that follows other words is inside a rule such as `Bash(git * main)`.
        let is_inside_rule = rule == "*" && !denied.iter().any(|item| item == "*");
        if RULES_FOR_OUR_TOOLS.contains(&rule) && !is_inside_rule {
            bail!("leave {rule} out of --disallowedTools. With it, {NO_TOOLS}.");
        }
    }
    for servers in arguments.lists(&["--mcp-config"]) {
        ensure!(
            file_or_json("--mcp-config", &servers, dir).value["mcpServers"][SERVER_NAME].is_null(),
            "your --mcp-config has a server named {SERVER_NAME}, which would replace the one of run. Remove that entry."
        );
    }
    Ok(())
}

fn check_settings(layers: &[UserSettings]) -> Result<()> {
    if let Some(source) = source_of_switch(layers, "/disableAllHooks", true) {
        bail!(
            "{source} sets disableAllHooks. With it, {NO_HOOKS}. Remove it, or switch hooks on for this agent with \
             -- --settings '{{\"disableAllHooks\":false}}'"
        );
    }
    let plugin = format!("{SERVER_NAME}@inline");
    if let Some(source) = source_of_switch(layers, &format!("/enabledPlugins/{plugin}"), false) {
        bail!("remove {plugin} from enabledPlugins in {source}. With it, {NO_HOOKS}.");
    }
    for layer in layers {
        let source = &layer.source;
        for list in ["deny", "ask"] {
            let rules = layer.list(&format!("/permissions/{list}"));
            if let Some(rule) = rules.iter().find(|rule| RULES_FOR_OUR_TOOLS.contains(rule)) {
                bail!("remove {rule} from permissions.{list} in {source}. With it, {NO_TOOLS}.");
            }
        }
        let mut denied_servers = layer.value["deniedMcpServers"].as_array().into_iter().flatten();
        if denied_servers.any(|server| server["serverName"] == SERVER_NAME) {
            bail!("remove {SERVER_NAME} from deniedMcpServers in {source}. With it, {NO_TOOLS}.");
        }
        for variable in HOOKLESS_VARIABLES {
            if matches!(layer.value["env"][variable].as_str(), Some("1" | "true")) {
                bail!("remove {variable} from env in {source}. With it, {NO_HOOKS}.");
            }
        }
        if source == MANAGED_SETTINGS && layer.value["allowManagedHooksOnly"] == true {
            bail!("{source} sets allowManagedHooksOnly. With it, {NO_HOOKS}. Ask your administrator.");
        }
    }
    Ok(())
}

fn check_custom_agent(dir: &Path, options: &ClientOptions, layers: &[UserSettings]) -> Result<()> {
    let from_settings = layers.iter().rev().find_map(|layer| layer.value["agent"].as_str()).map(String::from);
    let Some(name) = options.arguments.values(&["--agent"]).pop().or(from_settings) else { return Ok(()) };
    let our_tools = RULES_FOR_OUR_TOOLS[0];
    if let Some(given) = options.arguments.values(&["--agents"]).pop() {
        let agents = file_or_json("--agents", &given, dir);
        if agents.value[&name]["tools"].is_array() {
            return custom_agents::check_tools(&agents.list(&format!("/{name}/tools")), &agents.source, our_tools);
        }
    }
    let homes = [dir.join(".claude"), checkout_root(dir).join(".claude"), config_dir(CONFIG_DIR_VARIABLE, ".claude")];
    custom_agents::check(&name, &homes.map(|home| home.join("agents")), our_tools)
}

/// The settings that a turn in `dir` would load. A later layer overrides an earlier one.
fn settings_layers(dir: &Path, options: &ClientOptions) -> Vec<UserSettings> {
    let files = [
        ("user", config_dir(CONFIG_DIR_VARIABLE, ".claude").join("settings.json")),
        ("project", dir.join(".claude/settings.json")),
        ("local", dir.join(".claude/settings.local.json")),
        // Claude Code reads this one in all the worktrees of a project.
        ("local", checkout_root(&options.project_dir).join(".claude/settings.local.json")),
    ];
    let sources = options.arguments.values(&["--setting-sources"]).pop();
    let mut layers = Vec::new();
    for (name, file) in files {
        if sources.as_ref().is_none_or(|sources| sources.contains(name)) {
            layers.push(UserSettings::read(file));
        }
    }
    if let Some(given) = options.arguments.values(&["--settings"]).pop() {
        layers.push(file_or_json("--settings", &given, dir));
    }
    layers.push(UserSettings::read(MANAGED_SETTINGS));
    layers
}

/// The value of a flag that takes either the path of a file or JSON.
fn file_or_json(flag: &str, given: &str, dir: &Path) -> UserSettings {
    if given.trim_start().starts_with('{') {
        UserSettings::parse(format!("your {flag}"), given)
    } else {
        UserSettings::read(dir.join(given))
    }
}
