//! Starting a turn of Copilot CLI.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::narrowing::Narrowing;
use super::{Copilot, PROFILE};
use crate::clients::headless::{ClientOptions, Headless, NO_HOOKS, NO_TOOLS, NO_TURN, TurnSetup};
use crate::clients::launch::SERVER_NAME;
use crate::clients::output::{self, Output};
use crate::clients::user_settings::{UserSettings, checkout_root, config_dir, is_switched_on, source_of_switch};
use crate::clients::{config, custom_agents};

/// `disableAllHooks` in one of these also stops the hooks of a plugin. In the user's own settings it does not.
const PROJECT_SETTINGS: [&str; 4] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
];

impl Headless for Copilot {
    fn check_in(&self, dir: &Path, options: &ClientOptions) -> Result<()> {
        check_arguments(dir, options)?;
        let layers = PROJECT_SETTINGS.map(|file| UserSettings::read(checkout_root(dir).join(file)));
        if let Some(source) = source_of_switch(&layers, "/disableAllHooks", true) {
            bail!("remove disableAllHooks from {source}. With it, {NO_HOOKS}.");
        }
        if let Some(name) = options.arguments.values(&["--agent"]).pop() {
            let homes = [copilot_home(), checkout_root(dir).join(".github"), checkout_root(dir).join(".claude")];
            custom_agents::check(&name, &homes.map(|home| home.join("agents")), &format!("{SERVER_NAME}/*"))?;
        }
        for program in allowed_programs(options)? {
            ensure!(
                program.chars().all(|c| c.is_alphanumeric() || "/._-+@~".contains(c)),
                "Copilot's rules cannot name the program {program:?}. Call it from a script with a plain name, and \
                 allow that."
            );
        }
        ensure!(
            cfg!(unix) || narrowing(options)?.is_none(),
            "on Windows, Copilot can be allowed only a whole program. Give --allow a single word."
        );
        Ok(())
    }

    fn build_command(&self, turn: &TurnSetup) -> Result<Command> {
        // The figures of the last turn must not be taken for this one's.
        let usage = turn.scratch_dir.join(output::copilot::USAGE_FILE);
        fs::write(&usage, "")?;

        let mut command = Command::new("copilot");
        command.args(["--output-format", "json", "--allow-tool=agent-rooms", "--no-ask-user"]);
        command.args(["--additional-mcp-config", &turn.server_argument(&PROFILE)?]);
        if is_our_server_disabled() {
            command.arg(format!("--enable-mcp-server={SERVER_NAME}"));
        }
        if turn.options.arguments.has(&["--available-tools"]) {
            command.arg(format!("--available-tools={SERVER_NAME}"));
        }
        if turn.options.has_worktree {
            // Copilot keeps edits to its directories, and lets an agent read git's state unasked.
            command.args(["--allow-tool=write", "--deny-tool=write(.git)"]);
        }
        if let Some(worktree) = turn.worktree_above() {
            command.arg("--add-dir").arg(worktree);
        }
        for program in allowed_programs(turn.options)? {
            command.arg(format!("--allow-tool=shell({program}:*)"));
        }
        command.arg("--plugin-dir").arg(write_plugin(turn)?);
        command.arg("--usage-output-file").arg(usage);
        command.args(turn.options.model_argument());
        command.args(turn.session_arguments("--session-id"));
        command.args(&turn.options.arguments.0);
        Ok(command)
    }

    fn output_format(&self) -> &'static dyn Output {
        &output::copilot::Copilot
    }

    /// It prints its session's id only at the end of a turn, so a turn that is killed would lose the session.
    fn needs_session_id(&self) -> bool {
        true
    }
}

fn check_arguments(dir: &Path, options: &ClientOptions) -> Result<()> {
    let arguments = &options.arguments;
    let other_modes = ["--output-format", "--usage-output-file", "--acp", "--prompt", "-p", "--interactive", "-i"];
    arguments.refuse(&other_modes, NO_TURN)?;
    arguments.refuse(&["--connect", "--worktree"], NO_TURN)?;
    for flag in ["--disable-mcp-server", "--deny-tool", "--excluded-tools"] {
        if arguments.items(&[flag]).iter().any(|item| item.trim_end_matches("(*)") == SERVER_NAME) {
            bail!("leave {SERVER_NAME} out of {flag}. With it, {NO_TOOLS}.");
        }
    }
    for servers in arguments.values(&["--additional-mcp-config"]) {
        let servers = match servers.strip_prefix('@') {
            Some(file) => UserSettings::read(dir.join(file)),
            None => UserSettings::parse(String::new(), &servers),
        };
        ensure!(
            servers.value["mcpServers"][SERVER_NAME].is_null(),
            "your --additional-mcp-config has a server named {SERVER_NAME}, which would replace the one of run. \
             Remove that entry."
        );
    }
    Ok(())
}

fn copilot_home() -> PathBuf {
    config_dir("COPILOT_HOME", ".copilot")
}

/// Whether the user has switched off a server of our name, such as the one that `setup` registered.
fn is_our_server_disabled() -> bool {
    let layers = ["settings.json", "config.json"].map(|file| UserSettings::read(copilot_home().join(file)));
    layers.iter().any(|layer| layer.list("/disabledMcpServers").contains(&SERVER_NAME))
}

fn allowed_programs(options: &ClientOptions) -> Result<Vec<String>> {
    let prefixes = options.allowed_prefixes()?;
    let mut programs: Vec<String> = prefixes.iter().filter_map(|prefix| prefix.program().map(String::from)).collect();
    programs.sort();
    programs.dedup();
    Ok(programs)
}

/// What the hook has to enforce, if anything. It must not refuse what the user has allowed in Copilot's own way.
fn narrowing(options: &ClientOptions) -> Result<Option<Narrowing>> {
    let user_rules = options.arguments.items(&["--allow-tool"]);
    if is_switched_on("COPILOT_ALLOW_ALL")
        || options.arguments.has(&["--allow-all-tools", "--allow-all", "--yolo"])
        || user_rules.iter().any(|rule| rule == "shell")
    {
        return Ok(None);
    }
    let to_words = |text: &str| text.trim_end_matches(":*").split_whitespace().map(String::from).collect::<Vec<_>>();
    let mut prefixes: Vec<_> = options.allowed_prefixes()?.into_iter().map(|prefix| prefix.words).collect();
    for rule in &user_rules {
        prefixes.extend(rule.strip_prefix("shell(").and_then(|rest| rest.strip_suffix(')')).map(to_words));
    }
    let mut programs = allowed_programs(options)?;
    // Copilot takes some commands of git for harmless although they write to `.git`, as `git tag NAME` does.
    if cfg!(unix) && options.has_worktree {
        programs.push("git".into());
    }
    programs.retain(|program| !prefixes.contains(&vec![program.clone()]));
    Ok((!programs.is_empty()).then_some(Narrowing { programs, prefixes }))
}

/// Copilot takes hooks for one session only as a plugin.
fn write_plugin(turn: &TurnSetup) -> Result<PathBuf> {
    let plugin = turn.scratch_dir.join("copilot");
    fs::create_dir_all(&plugin)?;
    fs::write(plugin.join("plugin.json"), json!({ "name": "agent-rooms", "hooks": "hooks.json" }).to_string())?;

    let mut hooks = config::to_value(&PROFILE, &turn.settings(&PROFILE, PROFILE.hook_file, "")?)?;
    if let Some(narrowing) = narrowing(turn.options)?
        && let Some(before_tool) = hooks["hooks"]["PreToolUse"].as_array_mut()
    {
        let rules = plugin.join("narrowing.json");
        fs::write(&rules, serde_json::to_vec(&narrowing)?)?;
        let command = shlex::try_join([&turn.launch.program, Narrowing::SUBCOMMAND, &rules.to_string_lossy()])?;
        before_tool.push(json!({ "type": "command", "command": command }));
    }
    fs::write(plugin.join("hooks.json"), hooks.to_string())?;
    Ok(plugin)
}
