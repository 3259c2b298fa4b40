//! The file of rules that gives Gemini an agent's permissions. Of the rules that match a call, the highest wins.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Table, value};

use crate::clients::allow::{GIT_OUTPUT_OPTION, escape, git_reads};
use crate::clients::headless::TurnSetup;
use crate::clients::launch::SERVER_NAME;
use crate::clients::user_settings::UserSettings;

const SHELL_TOOL: &str = "run_shell_command";
/// Matches part of a JSON string that has no redirection in it.
const PLAIN_WORDS: &str = r#"[^<>"\\]*"#;
/// This is above Gemini's defaults, and below every rule of the user's, whose files are read before ours.
const LOWEST: i64 = 0;
/// The setting `tools.core` denies all other tools at 240, which would include ours.
const ABOVE_CORE_TOOLS: i64 = 245;
/// A command in the setting `tools.allowed` makes Gemini deny all other commands at 290.
const ABOVE_ALLOWED_TOOLS: i64 = 295;

/// `user_policies` are the files and folders from which Gemini reads the user's own rules.
pub fn write(turn: &TurnSetup, layers: &[UserSettings], user_policies: &[PathBuf]) -> Result<PathBuf> {
    let mut our_tools = rule("*", "allow", ABOVE_CORE_TOOLS);
    our_tools["mcpName"] = value(SERVER_NAME);
    // Even an agent that is only to plan needs our tools.
    our_tools.remove("modes");
    let mut rules = vec![our_tools];

    let priority = command_priority(turn, layers, user_policies);
    for prefix in turn.options.allowed_prefixes()? {
        rules.extend(command_rules(&prefix.text(), priority));
    }
    if turn.options.has_worktree {
        // Among rules of one priority, the first that matches wins.
        let mut git_output = rule(SHELL_TOOL, "deny", priority);
        git_output["commandRegex"] = value(format!("(?:{}).*{GIT_OUTPUT_OPTION}", git_reads().join("|")));
        rules.push(git_output);
        rules.extend(git_reads().iter().flat_map(|read| command_rules(read, priority)));
        // The tools themselves keep to the workspace. The `auto_edit` mode would also allow fetching from the web.
        rules.extend(["write_file", "replace"].map(|tool| rule(tool, "allow", LOWEST)));
    }

    let mut document = DocumentMut::new();
    document["rule"] = ArrayOfTables::from_iter(rules).into();
    let path = turn.scratch_dir.join("gemini-policy.toml");
    fs::write(&path, document.to_string())?;
    Ok(path)
}

fn rule(tool: &str, decision: &str, priority: i64) -> Table {
    let mut rule = Table::new();
    rule["toolName"] = value(tool);
    rule["decision"] = value(decision);
    rule["priority"] = value(priority);
    // A user who has chosen the `plan` or the `yolo` mode gets that mode unchanged.
    rule["modes"] = value(Array::from_iter(["default", "autoEdit"]));
    rule
}

/// Gemini allows a rule either no redirection or all of them, wherever they write. Models often add `2>&1`, so a
/// command that has no other redirection gets a rule of its own.
fn command_rules(prefix: &str, priority: i64) -> [Table; 2] {
    let mut with_errors = rule(SHELL_TOOL, "allow", priority);
    let start = as_pattern(prefix);
    with_errors["commandRegex"] = value(format!(r#"{start}(?: | {PLAIN_WORDS} )2>&1(?:"| {PLAIN_WORDS}")"#));
    with_errors["allowRedirection"] = value(true);

    let mut plain = rule(SHELL_TOOL, "allow", priority);
    plain["commandPrefix"] = value(prefix);
    [with_errors, plain]
}

/// The regular expression for `text` within a JSON string, which is the form in which Gemini matches a command.
fn as_pattern(text: &str) -> String {
    escape(&escape(text, r#"\""#), r"\.*+?^$|()[]{}")
}

/// A user who lists some allowed commands does not mean to forbid those of `--allow`. We rise above that list, unless
/// we might then also be above a denial.
fn command_priority(turn: &TurnSetup, layers: &[UserSettings], user_policies: &[PathBuf]) -> i64 {
    let has_list = turn.options.arguments.has(&["--allowed-tools"])
        || layers.iter().any(|layer| !layer.list("/tools/allowed").is_empty());
    let has_core_tools = layers.iter().any(|layer| layer.value["tools"]["core"].is_array());
    if has_list && !has_core_tools && !may_deny(user_policies) { ABOVE_ALLOWED_TOOLS } else { LOWEST }
}

fn may_deny(policies: &[PathBuf]) -> bool {
    let mut files = policies.to_vec();
    for folder in policies {
        files.extend(fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()));
    }
    let mut texts = files.iter().filter_map(|file| fs::read_to_string(file).ok());
    texts.any(|text| text.contains("deny") || text.contains("ask_user"))
}
