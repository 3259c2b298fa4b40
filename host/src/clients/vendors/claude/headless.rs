//! Starting a turn of Claude Code.
//!
//! Nothing of ours goes in `--settings`. Claude Code takes only the last of those, and ignores it in silence if any
//! part of it is invalid, so the user's could displace ours even if the two were merged.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::json;

use super::{Claude, PROFILE, conflicts};
use crate::clients::allow::escape;
use crate::clients::headless::{ClientOptions, Headless, TurnSetup};
use crate::clients::launch::SERVER_NAME;
use crate::clients::output::{self, Output};
use crate::platform::RealPath;

impl Headless for Claude {
    fn check_in(&self, dir: &Path, options: &ClientOptions) -> Result<()> {
        command_rules(options)?;
        conflicts::check(dir, options)
    }

    fn build_command(&self, turn: &TurnSetup) -> Result<Command> {
        let mut rules = vec![format!("mcp__{SERVER_NAME}")];
        rules.extend(command_rules(turn.options)?);
        // The `acceptEdits` mode would also let `rm` and other commands run. Reading git's state needs no rule.
        if let Some(worktree) = turn.worktree() {
            rules.push(edit_rule(&worktree.real_path()?));
        }

        let mut command = Command::new("claude");
        command.args(["-p", "--output-format", "stream-json", "--verbose"]);
        command.args(rules.iter().map(|rule| format!("--allowedTools={rule}")));
        command.arg(format!("--mcp-config={}", turn.server_argument(&PROFILE)?));
        if let Some(worktree) = turn.worktree_above() {
            command.arg("--add-dir").arg(worktree);
        }
        command.arg("--plugin-dir").arg(write_plugin(turn)?);
        command.args(turn.options.model_argument());
        command.args(turn.session_arguments("--resume"));
        command.args(&turn.options.arguments.0);
        Ok(command)
    }

    fn output_format(&self) -> &'static dyn Output {
        &output::claude::Claude
    }
}

/// Writes a plugin that holds our hooks, and returns its folder.
fn write_plugin(turn: &TurnSetup) -> Result<PathBuf> {
    let plugin = turn.scratch_dir.join("claude");
    for (folder, file, text) in [
        (".claude-plugin", "plugin.json", json!({ "name": SERVER_NAME }).to_string()),
        ("hooks", "hooks.json", turn.settings(&PROFILE, PROFILE.hook_file, "")?),
    ] {
        fs::create_dir_all(plugin.join(folder))?;
        fs::write(plugin.join(folder).join(file), text)?;
    }
    Ok(plugin)
}

fn command_rules(options: &ClientOptions) -> Result<Vec<String>> {
    let mut rules = Vec::new();
    for prefix in options.allowed_prefixes()? {
        let text = prefix.text();
        // On the command line a rule ends at its first closing parenthesis, even an escaped one.
        ensure!(
            !text.contains(['(', ')']),
            "Claude Code's rules cannot hold the parentheses of {text:?}. Allow only the words before them, or put \
             the command in a script and allow that."
        );
        rules.push(format!("Bash({} *)", escape(&escape(&text, r"\*"), r"\")));
    }
    Ok(rules)
}

/// The rule that allows edits below `dir`. In a rule, the root of the file system is written `//`.
fn edit_rule(dir: &Path) -> String {
    let mut path = dir.to_string_lossy().into_owned();
    if cfg!(windows) {
        path = format!("/{}", path.replace(':', "").replace('\\', "/"));
    }
    // What a rule cannot hold, or would take for a pattern, becomes the wildcard for one character.
    format!("Edit(/{}/**)", path.replace(['(', ')', '[', ']', '*', '\\'], "?"))
}
