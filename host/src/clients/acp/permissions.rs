//! Deciding whether an agent may make a call that it asks about. What cannot be understood is refused.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use agent_client_protocol_schema::v1::ToolKind;
use anyhow::Result;

use super::call::Call;
use super::dialect::Dialect;
use super::workplace::Workplace;
use crate::clients::allow;
use crate::clients::headless::TurnSetup;
use crate::clients::output::lines::was_cut;
use crate::clients::shell::{self, SimpleCommand};

/// PowerShell and `cmd` give these a meaning even where `sh` takes them as quoted, or as plain.
const SPECIAL_ON_WINDOWS: &str = ";&|<>(){}$`%^@\r\n";

#[derive(Clone)]
pub struct Permissions {
    our_tools: Vec<&'static str>,
    workplace: Workplace,
    prefixes: Vec<SimpleCommand>,
    may_edit: bool,
    may_read_git: bool,
    is_paused: Arc<AtomicBool>,
}

impl Permissions {
    /// While `is_paused` is set, the agent may use only our tools.
    pub fn new(
        turn: &TurnSetup,
        our_tools: Vec<&'static str>,
        is_reviewer: bool,
        is_paused: Arc<AtomicBool>,
    ) -> Result<Self> {
        let top = turn.worktree().unwrap_or(turn.working_dir);
        Ok(Self {
            our_tools,
            workplace: Workplace { working_dir: turn.working_dir.into(), top: top.into() },
            prefixes: turn.options.allowed_prefixes()?,
            may_edit: turn.options.has_worktree && !is_reviewer,
            may_read_git: turn.options.has_worktree,
            is_paused,
        })
    }

    pub(super) fn is_paused(&self) -> bool {
        self.is_paused.load(Ordering::Relaxed)
    }

    pub(super) fn permit(&self, call: &Call, dialect: Dialect) -> bool {
        if call.is_ours(&self.our_tools) {
            return true;
        }
        let paths = call.paths();
        if self.is_paused() || !paths.iter().all(|path| self.workplace.holds(path)) {
            return false;
        }
        let may_change = || self.may_edit && paths.iter().all(|path| self.workplace.holds_below(path));
        match call.kind {
            ToolKind::Execute => call.command(dialect).is_some_and(|line| self.permit_line(&line)),
            ToolKind::Read | ToolKind::Search => !paths.is_empty(),
            ToolKind::Edit | ToolKind::Delete => !paths.is_empty() && may_change(),
            ToolKind::Move => paths.len() >= 2 && may_change(),
            _ => false,
        }
    }

    fn permit_line(&self, line: &str) -> bool {
        let Ok(commands) = shell::split_without_files(line) else { return false };
        let mut words = commands.iter().flat_map(|command| &command.spellings);
        if was_cut(line) || (cfg!(windows) && words.any(|word| word.contains(|c| SPECIAL_ON_WINDOWS.contains(c)))) {
            return false;
        }
        // Models often begin with a `cd`. Where a later one leads would depend on what has run before it.
        let commands = match commands.split_first() {
            Some((first, rest)) if self.stays_inside(first) => rest,
            _ => &commands,
        };
        !commands.is_empty() && commands.iter().all(|command| self.permit_command(command))
    }

    fn stays_inside(&self, command: &SimpleCommand) -> bool {
        let [program, dir] = command.words.as_slice() else { return false };
        let is_plain = !dir.starts_with(['-', '+']) && !dir.contains(['*', '?', '[', '{']);
        program == "cd" && is_plain && self.workplace.holds(Path::new(dir))
    }

    fn permit_command(&self, command: &SimpleCommand) -> bool {
        self.prefixes.iter().any(|prefix| command.words.starts_with(&prefix.words))
            || (self.may_read_git && allow::reads_git(command))
    }

    /// What the model is told when a refusal has ended its turn.
    pub(super) fn explain(&self) -> String {
        if self.is_paused() {
            return "That call was refused, because your room is paused. Use only the tools of agent-rooms.".into();
        }
        let mut commands = Vec::from_iter(self.prefixes.iter().map(|prefix| format!("`{}`", prefix.text())));
        commands.extend(self.may_read_git.then(|| "git's status, diff, log and show".into()));
        let commands = match commands.join(", ") {
            list if list.is_empty() => "no commands".into(),
            list => format!("{list}, with further arguments but without substitutions or redirections"),
        };
        let files = if self.may_edit { "the files of your worktree" } else { "no files" };
        format!(
            "That call was refused by a rule, and nobody has interrupted you. You may edit {files}, and run \
             {commands}. Go on without that call."
        )
    }
}
