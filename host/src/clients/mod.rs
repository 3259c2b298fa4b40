//! The coding agents that we can hook into. This file holds all that differs between them.

pub mod hook;
pub mod setup;

use clap::ValueEnum;
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Client {
    /// Claude Code
    Claude,
    /// Codex
    Codex,
    /// Gemini CLI
    Gemini,
    /// Cursor
    Cursor,
}

/// When a hook runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    SessionStart,
    Prompt,
    AfterTool,
    Stop,
    SessionEnd,
}

impl Client {
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Cursor => "cursor",
        }
    }

    /// In the project.
    fn server_file(self) -> &'static str {
        match self {
            Self::Claude => ".mcp.json",
            Self::Codex => ".codex/config.toml",
            Self::Gemini => ".gemini/settings.json",
            Self::Cursor => ".cursor/mcp.json",
        }
    }

    fn hook_file(self) -> &'static str {
        match self {
            Self::Claude => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::Gemini => ".gemini/settings.json",
            Self::Cursor => ".cursor/hooks.json",
        }
    }

    /// In its JSON files.
    fn allows_comments(self) -> bool {
        matches!(self, Self::Gemini | Self::Cursor)
    }

    /// What the user must still do.
    fn next_step(self) -> &'static str {
        match self {
            Self::Claude => "Restart Claude Code here, and approve the server when it asks.",
            Self::Codex => "Restart Codex here, trust the project, and approve the hooks under /hooks.",
            Self::Gemini => "Restart Gemini CLI here, and trust the folder if it asks.",
            Self::Cursor => "Reload the window, and enable the server in Cursor's MCP settings.",
        }
    }

    /// The events that we hook, by the client's names.
    fn events(self) -> impl Iterator<Item = (&'static str, Moment)> {
        let names: &[&str] = match self {
            Self::Claude => &["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SessionEnd"],
            Self::Codex => &["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"],
            Self::Gemini => &["SessionStart", "BeforeAgent", "AfterTool", "AfterAgent"],
            Self::Cursor => &["sessionStart", "beforeSubmitPrompt", "postToolUse", "stop"],
        };
        names.iter().copied().zip([
            Moment::SessionStart,
            Moment::Prompt,
            Moment::AfterTool,
            Moment::Stop,
            Moment::SessionEnd,
        ])
    }

    /// The entry that runs `command` at a moment.
    fn hook_entry(self, moment: Moment, command: &str) -> Value {
        let hook = json!({ "type": "command", "command": command });
        match (self, moment) {
            (Self::Cursor, _) => json!({ "command": command }),
            (Self::Claude, Moment::Stop) => {
                let (command, timeout) = (format!("{command} --watch"), hook::WATCH_TIMEOUT.as_secs());
                json!({ "hooks": [hook, { "type": "command", "command": command, "asyncRewake": true, "timeout": timeout }] })
            }
            _ => json!({ "hooks": [hook] }),
        }
    }

    /// The output that shows `text` to the model, and at a stop keeps it going. `None` if there is no such way.
    fn output(self, event: &str, moment: Moment, text: &str) -> Option<Value> {
        match (self, moment) {
            (_, Moment::SessionEnd) | (Self::Cursor, Moment::Prompt) => None,
            (Self::Cursor, Moment::Stop) => Some(json!({ "followup_message": text })),
            (Self::Cursor, _) => Some(json!({ "additional_context": text })),
            (Self::Gemini, Moment::Stop) => Some(json!({ "decision": "deny", "reason": text })),
            (_, Moment::Stop) => Some(json!({ "decision": "block", "reason": text })),
            _ => Some(json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } })),
        }
    }
}
