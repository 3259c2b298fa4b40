//! Starting a turn of OpenCode.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{OpenCode, PROFILE};
use crate::clients::allow::{GIT_OUTPUT_OPTION, git_reads};
use crate::clients::config;
use crate::clients::headless::{ClientOptions, Headless, NO_HOOKS, NO_TURN, TurnSetup};
use crate::clients::launch::SERVER_NAME;
use crate::clients::output::{self, Output};
use crate::clients::user_settings::{extend_list, is_switched_on};

const PERMISSIONS_PLUGIN: &str = include_str!("permissions.js");
const SUBAGENTS_PLUGIN: &str = include_str!("subagents.js");
const CONFIG_VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";
const PURE_VARIABLE: &str = "OPENCODE_PURE";

impl Headless for OpenCode {
    fn check_in(&self, _: &Path, options: &ClientOptions) -> Result<()> {
        options.arguments.refuse(&["--pure"], NO_HOOKS)?;
        options.arguments.refuse(&["--attach"], "the turn would run in an OpenCode without our server and hooks")?;
        options.arguments.refuse(&["--format", "--interactive", "-i"], NO_TURN)?;
        ensure!(!is_switched_on(PURE_VARIABLE), "unset {PURE_VARIABLE}. With it, {NO_HOOKS}.");
        if let Some(model) = &options.model {
            ensure!(model.contains('/'), "OpenCode names a model as PROVIDER/{model}. `opencode models` lists them.");
        }
        let user_settings = config::to_value(&PROFILE, &env::var(CONFIG_VARIABLE).unwrap_or_default())
            .with_context(|| format!("cannot use {CONFIG_VARIABLE}"))?;
        ensure!(
            user_settings["mcp"][SERVER_NAME]["url"].is_null(),
            "the {SERVER_NAME} entry in {CONFIG_VARIABLE} would replace the server of run. Remove or rename it."
        );
        Ok(())
    }

    fn build_command(&self, turn: &TurnSetup) -> Result<Command> {
        let hooks = turn.scratch_dir.join("opencode.js");
        fs::write(&hooks, turn.settings(&PROFILE, PROFILE.hook_file, "")?)?;
        let [progress, permissions] = write_plugins(turn, &grants(turn.options)?)?;

        let user_settings = env::var(CONFIG_VARIABLE).unwrap_or_default();
        let with_server = turn
            .settings(&PROFILE, PROFILE.server_file, &user_settings)
            .with_context(|| format!("cannot use {CONFIG_VARIABLE}"))?;
        let mut settings = config::to_value(&PROFILE, &with_server)?;
        // This entry is merged with any of the same name in the user's files, which may be switched off.
        settings["mcp"][SERVER_NAME]["enabled"] = true.into();
        extend_list(&mut settings, "plugin", [progress, hooks.to_string_lossy().into_owned(), permissions]);

        let mut command = Command::new("opencode");
        command.env(CONFIG_VARIABLE, settings.to_string());
        command.args(["run", "--format", "json"]);
        command.args(turn.options.model_argument());
        command.args(turn.session_arguments("--session"));
        command.args(&turn.options.arguments.0);
        Ok(command)
    }

    fn output_format(&self) -> &'static dyn Output {
        &output::opencode::OpenCode
    }
}

/// By default OpenCode asks nothing over the Agent Client Protocol. With this it asks before each edit and command.
pub fn make_it_ask(turn: &TurnSetup, command: &mut Command) -> Result<()> {
    ensure!(
        !is_switched_on(PURE_VARIABLE) && !turn.options.arguments.has(&["--pure"]),
        "leave out --pure, and unset {PURE_VARIABLE}. With either, OpenCode would run any command without asking."
    );
    let ask = json!({ "fallback": "ask", "rules": [] });
    let [progress, permissions] = write_plugins(turn, &json!({ "edit": ask, "bash": ask }))?;
    let subagents = turn.scratch_dir.join("opencode-subagents.js");
    fs::write(&subagents, SUBAGENTS_PLUGIN)?;
    let mut settings = config::to_value(&PROFILE, &env::var(CONFIG_VARIABLE).unwrap_or_default())
        .with_context(|| format!("cannot use {CONFIG_VARIABLE}"))?;
    extend_list(&mut settings, "plugin", [progress, permissions, subagents.to_string_lossy().into_owned()]);
    command.env(CONFIG_VARIABLE, settings.to_string());
    Ok(())
}

/// Gives the paths of the plugin that reports progress, and of the one that adds `grants` to OpenCode's permissions.
fn write_plugins(turn: &TurnSetup, grants: &Value) -> Result<[String; 2]> {
    let progress = turn.scratch_dir.join("opencode-progress.js");
    fs::write(&progress, output::opencode::PROGRESS_PLUGIN)?;
    let permissions = turn.scratch_dir.join("opencode-permissions.js");
    let grants = format!("const GRANTS = {grants};");
    fs::write(&permissions, PERMISSIONS_PLUGIN.replacen("const GRANTS = {};", &grants, 1))?;
    Ok([progress, permissions].map(|path| path.to_string_lossy().into_owned()))
}

/// The value of `GRANTS` in the plugin. OpenCode runs any command by default, so here a grant is also a limit.
fn grants(options: &ClientOptions) -> Result<Value> {
    let mut grants = json!({});
    let mut commands = Vec::new();
    if options.has_worktree {
        grants["edit"] = json!({ "rules": [["*", "allow"], [".git", "deny"]] });
        for read in git_reads() {
            commands.extend(command_rules(&read));
            commands.push((format!("{read} *{GIT_OUTPUT_OPTION}*"), "ask"));
        }
    }
    for prefix in options.allowed_prefixes()? {
        // A pattern cannot have a plain star. The wildcard for one character matches it, and little else.
        commands.extend(command_rules(&prefix.text().replace('*', "?")));
    }
    if !commands.is_empty() {
        grants["bash"] = json!({ "fallback": "ask", "rules": commands });
    }
    Ok(grants)
}

/// OpenCode does not check where a redirection writes, so the only one that is allowed is a final `2>&1`.
fn command_rules(prefix: &str) -> [(String, &'static str); 4] {
    [
        (format!("{prefix} *"), "allow"),
        (format!("{prefix} *>*"), "ask"),
        (format!("{prefix} *2>&1"), "allow"),
        (format!("{prefix} *>*>*"), "ask"),
    ]
}
