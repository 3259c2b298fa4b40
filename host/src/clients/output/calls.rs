//! Describing a model's call of a tool, and finding the `--allow` that would permit it.

use serde_json::Value;

use super::text::one_line;
use crate::clients::allow;
use crate::clients::shell::{self, SimpleCommand};

const SHELL_TOOLS: [&str; 5] = ["Bash", "bash", "PowerShell", "powershell", "run_shell_command"];
/// The first of these arguments that a call has says what it is about.
const SUBJECTS: [&str; 9] =
    ["command", "file_path", "filePath", "path", "pattern", "url", "query", "description", "id"];
/// Allowing one of these alone would allow everything.
const RUN_ANYTHING: [&str; 15] = [
    "bash", "env", "node", "npx", "perl", "php", "python", "python3", "ruby", "sh", "sudo", "timeout", "uvx", "xargs",
    "zsh",
];
/// After one of these words, the next says what is run, as in `npm run lint` or `python -m pytest`.
const NAME_ANOTHER: [&str; 3] = ["-m", "run", "exec"];
const MAX_ALLOW_BYTES: usize = 200;

#[derive(Clone)]
pub struct ToolCall {
    /// One short line, such as `Bash: pytest -q`.
    pub description: String,
    /// The line of shell, if that is what the tool runs.
    pub command: Option<String>,
}

impl ToolCall {
    pub fn new(tool: &Value, arguments: &Value) -> Self {
        let tool = tool.as_str().unwrap_or("a tool");
        let subject = SUBJECTS.iter().find_map(|name| arguments[name].as_str());
        let description = match subject {
            Some(subject) => format!("{tool}: {subject}"),
            None => tool.into(),
        };
        let command = if SHELL_TOOLS.contains(&tool) { arguments["command"].as_str() } else { None };
        Self { description: one_line(&description), command: command.map(String::from) }
    }

    /// A call that no `--allow` could permit, such as one that a rule of the user's denies.
    pub fn forbidden(self) -> Self {
        Self { description: self.subject(), command: None }
    }

    /// What a refusal names: the command if there is one, and otherwise the call.
    pub fn subject(&self) -> String {
        one_line(self.command.as_ref().unwrap_or(&self.description))
    }

    /// Whether it runs one of the commands in this line of shell, with or without further arguments.
    pub fn runs_part_of(&self, line: &str) -> bool {
        let own = self.command.as_deref().and_then(|own| shell::split(own).ok()).unwrap_or_default();
        let parts = shell::split(line).unwrap_or_default();
        own.iter().any(|command| parts.iter().any(|part| command.words.starts_with(&part.words)))
    }

    /// The `--allow` that would permit the call, given those in `allowed`.
    pub fn missing_allow(&self, allowed: &[String]) -> Option<String> {
        allow_for(self.command.as_ref()?, allowed)
    }
}

/// Gives `None` if no `--allow` would help: when the line cannot be read without running it, or when its commands are
/// allowed already and it was refused for something else, such as a redirection.
fn allow_for(line: &str, allowed: &[String]) -> Option<String> {
    let allowed = allow::prefixes(allowed).ok()?;
    let mut wanted = Vec::new();
    for command in shell::split(line).ok()? {
        let beginning = beginning(&command);
        if !allowed.iter().any(|prefix| command.words.starts_with(&prefix.words)) && !wanted.contains(&beginning) {
            wanted.push(beginning);
        }
    }
    let advice = wanted.join(" && ");
    let is_usable = advice.len() <= MAX_ALLOW_BYTES && allow::prefixes(std::slice::from_ref(&advice)).is_ok();
    is_usable.then_some(advice)
}

/// The program and its subcommand, without the arguments that would differ the next time.
fn beginning(command: &SimpleCommand) -> String {
    let words = &command.words;
    let program = command.program().unwrap_or_default();
    let first_argument = words.iter().position(|word| word == program).map_or(words.len(), |at| at + 1);
    let mut end = first_argument;
    while let Some(word) = words.get(end) {
        if NAME_ANOTHER.contains(&word.as_str()) && end + 1 < words.len() {
            end += 1;
            continue;
        }
        if end > first_argument || is_subcommand(word) {
            end += 1;
        }
        break;
    }
    let name = program.rsplit('/').next().unwrap_or_default();
    if end == first_argument && RUN_ANYTHING.contains(&name) {
        return command.text();
    }
    command.spellings[..end.min(command.spellings.len())].join(" ")
}

fn is_subcommand(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_lowercase()) && word.chars().all(|c| c.is_ascii_lowercase() || c == '-')
}
