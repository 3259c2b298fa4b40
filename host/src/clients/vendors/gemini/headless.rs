//! Starting a turn of Gemini CLI.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::home::{self, HOME_VARIABLE, user_home};
use super::{Gemini, PROFILE, SETTINGS_FILE, policy, trust};
use crate::clients::config;
use crate::clients::headless::{ClientOptions, Headless, NO_HOOKS, NO_TOOLS, NO_TURN, TurnSetup};
use crate::clients::launch::SERVER_NAME;
use crate::clients::output::{self, Output};
use crate::clients::user_settings::{UserSettings, extend_list, source_of_switch, without_byte_order_mark};

const SERVERS_FLAG: &str = "--allowed-mcp-server-names";
const POLICY_FLAG: &str = "--policy";
const SYSTEM_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli/settings.json"
} else if cfg!(windows) {
    r"C:\ProgramData\gemini-cli\settings.json"
} else {
    "/etc/gemini-cli/settings.json"
};

impl Headless for Gemini {
    fn check_in(&self, dir: &Path, options: &ClientOptions) -> Result<()> {
        let arguments = &options.arguments;
        arguments.refuse(&["--output-format", "-o", "--prompt-interactive", "-i", "--worktree", "-w"], NO_TURN)?;
        arguments.refuse(&["--acp", "--experimental-acp"], NO_TURN)?;
        arguments.refuse(&["--skip-trust"], "Gemini loads no server in a folder that you have not trusted")?;

        let layers = settings_layers(dir)?;
        if let Some(source) = source_of_switch(&layers, "/hooksConfig/enabled", false) {
            bail!("{source} sets hooksConfig.enabled to false. With it, {NO_HOOKS}. Remove that setting.");
        }
        for layer in &layers {
            if layer.list("/mcp/excluded").iter().any(|name| [SERVER_NAME, "*"].contains(name)) {
                bail!("mcp.excluded in {} covers {SERVER_NAME}. With it, {NO_TOOLS}. Remove that.", layer.source);
            }
        }
        // We add our server to the first layer, of which the client gets a copy, but cannot change the others.
        for layer in &layers[1..] {
            let source = &layer.source;
            if layer.value["mcp"]["allowed"].is_array() && !layer.list("/mcp/allowed").contains(&SERVER_NAME) {
                bail!("add {SERVER_NAME} to mcp.allowed in {source}. Without it, {NO_TOOLS}.");
            }
            let entry = &layer.value["mcpServers"][SERVER_NAME];
            ensure!(
                entry.is_null() || entry["command"].is_string(),
                "the {SERVER_NAME} entry in {source} would replace the server of run. Remove or rename it."
            );
        }
        let switches = UserSettings::read(user_home()?.join(".gemini/mcp-server-enablement.json"));
        if switches.value[SERVER_NAME]["enabled"] == false {
            bail!("{SERVER_NAME} is disabled in Gemini, so {NO_TOOLS}. Run gemini mcp enable {SERVER_NAME}");
        }
        Ok(())
    }

    fn build_command(&self, turn: &TurnSetup) -> Result<Command> {
        check_project_entry(turn)?;
        let arguments = &turn.options.arguments;
        let layers = settings_layers(turn.working_dir)?;
        let user_policies = user_policies(turn, &layers)?;
        let our_policy = policy::write(turn, &layers, &user_policies)?;

        let mut command = Command::new("gemini");
        command.env(HOME_VARIABLE, home::prepare(turn.scratch_dir, &settings_with_ours(turn)?)?);
        trust::inherit_trust(turn, &mut command)?;
        command.args(["--output-format", "stream-json"]);
        // This flag replaces the places where Gemini looks for rules, so the user's are named again.
        for path in user_policies.iter().chain([&our_policy]) {
            ensure!(
                !path.to_string_lossy().contains(','),
                "Gemini cannot read its rules from {}, since the path has a comma",
                path.display()
            );
            command.arg(POLICY_FLAG).arg(path);
        }
        if arguments.has(&[SERVERS_FLAG]) {
            command.arg(format!("{SERVERS_FLAG}={SERVER_NAME}"));
        }
        if let Some(worktree) = turn.worktree_above() {
            command.arg("--include-directories").arg(worktree);
        }
        command.args(turn.options.model_argument());
        command.args(turn.session_arguments("--resume"));
        command.args(arguments.without(POLICY_FLAG));
        Ok(command)
    }

    fn output_format(&self) -> &'static dyn Output {
        &output::gemini::Gemini
    }
}

/// The user's, the project's and the system's. A later layer overrides an earlier one.
fn settings_layers(dir: &Path) -> Result<[UserSettings; 3]> {
    let system = env::var_os("GEMINI_CLI_SYSTEM_SETTINGS_PATH").unwrap_or(SYSTEM_SETTINGS.into());
    Ok([user_home()?.join(SETTINGS_FILE), dir.join(SETTINGS_FILE), system.into()].map(UserSettings::read))
}

/// An entry that `setup` wrote in the project overrides ours. It learns the agent and the rooms from our variables,
/// unless its flags say otherwise.
fn check_project_entry(turn: &TurnSetup) -> Result<()> {
    let file = turn.working_dir.join(SETTINGS_FILE);
    let text = fs::read_to_string(&file).unwrap_or_default();
    let Some(entry) = config::registered_launch(&PROFILE, &text) else { return Ok(()) };
    for flag in ["--agent", "--data-dir"] {
        if let Some(theirs) = entry.value_of(flag)
            && let Some(ours) = turn.launch.value_of(flag)
            && turn.working_dir.join(theirs) != turn.working_dir.join(ours)
        {
            bail!(
                "the {SERVER_NAME} entry in {} has {flag} {theirs}, and would replace the server of run. Remove it \
                 with agent-rooms setup gemini --remove",
                file.display()
            );
        }
    }
    Ok(())
}

/// The files and folders from which Gemini would read the user's rules, if we gave it none.
fn user_policies(turn: &TurnSetup, layers: &[UserSettings]) -> Result<Vec<PathBuf>> {
    let mut paths = turn.options.arguments.items(&[POLICY_FLAG]);
    if paths.is_empty() {
        paths.extend(layers.iter().flat_map(|layer| layer.list("/policyPaths")).map(String::from));
    }
    let home = user_home()?;
    if paths.is_empty() {
        return Ok(vec![home.join(".gemini/policies")]);
    }
    let resolve = |path: &String| match path.strip_prefix("~/") {
        Some(rest) => home.join(rest),
        None => turn.working_dir.join(path),
    };
    Ok(paths.iter().map(resolve).collect())
}

fn settings_with_ours(turn: &TurnSetup) -> Result<Value> {
    let file = user_home()?.join(SETTINGS_FILE);
    let user_text = fs::read_to_string(&file).unwrap_or_default();
    let with_ours = turn
        .settings(&PROFILE, SETTINGS_FILE, without_byte_order_mark(&user_text))
        .with_context(|| format!("cannot use {}", file.display()))?;
    let mut settings = config::to_value(&PROFILE, &with_ours)?;
    settings["mcpServers"][SERVER_NAME]["trust"] = true.into();
    if settings["mcp"]["allowed"].is_array() {
        extend_list(&mut settings["mcp"], "allowed", [SERVER_NAME.to_owned()]);
    }
    Ok(settings)
}
