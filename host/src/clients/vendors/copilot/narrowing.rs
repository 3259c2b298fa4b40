//! Holding Copilot to the words of `--allow`.
//!
//! Copilot's rules name a program, but not its arguments: it can allow `python`, and not `python -m pytest`. A hook
//! could approve the command instead, but its approval would override the user's `--deny-tool` and Copilot's checks of
//! paths. So Copilot allows the program, and this hook, which only ever refuses, keeps out its other uses.

use std::fs;
use std::io::BufRead;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Copilot;
use crate::clients::allow::reads_git;
use crate::clients::event::HookEvent;
use crate::clients::hooks::Hooks;
use crate::clients::shell::{self, SimpleCommand};

#[derive(Deserialize, Serialize)]
pub struct Narrowing {
    /// The programs that Copilot would allow with more arguments than are wanted.
    pub(super) programs: Vec<String>,
    /// A command of one of those programs must begin with the words of one of these, or only read git's state.
    pub(super) prefixes: Vec<Vec<String>>,
}

impl Narrowing {
    /// The hidden command of ours that is the hook. Its argument is a file that holds a `Narrowing`.
    pub const SUBCOMMAND: &str = "narrow";

    /// The hook's output, if it refuses the event's command. It also refuses when it cannot tell.
    pub fn answer(rules: &Path, event: impl BufRead) -> Option<Value> {
        match Self::objection(rules, event) {
            Ok(objection) => Copilot.refusal(&objection?),
            Err(error) => Copilot.refusal(&format!("agent-rooms cannot check this call: {error:#}")),
        }
    }

    fn objection(rules: &Path, event: impl BufRead) -> Result<Option<String>> {
        let Some(line) = HookEvent::read(event)?.argument(&["Bash", "bash"], "command") else { return Ok(None) };
        let narrowing: Self = serde_json::from_slice(&fs::read(rules)?)?;
        if narrowing.permits(&line) {
            return Ok(None);
        }
        let mut allowed: Vec<String> =
            narrowing.prefixes.iter().map(|words| format!("`{}`", words.join(" "))).collect();
        allowed.push("git's status, diff, log and show".into());
        Ok(Some(format!(
            "Permission denied. You may run {}, with further arguments, but without $, backticks or subshells.",
            allowed.join(", ")
        )))
    }

    fn permits(&self, line: &str) -> bool {
        match shell::split(line) {
            Ok(commands) => commands.iter().all(|command| self.permits_part(command)),
            Err(_) => {
                let unquoted = line.replace("\\\n", "").replace(['"', '\'', '\\'], "");
                !self.programs.iter().any(|program| unquoted.contains(program))
            }
        }
    }

    fn permits_part(&self, command: &SimpleCommand) -> bool {
        // An assignment such as `a[0]=1` would be taken for the program, so no word with `=` counts as one.
        let program = command.words.iter().find(|word| !word.contains('='));
        let is_narrowed = program.is_some_and(|program| self.programs.contains(program));
        !is_narrowed || reads_git(command) || self.prefixes.iter().any(|prefix| command.words.starts_with(prefix))
    }
}
