//! Gemini CLI.

use std::fs;

use serde_json::{Value, json};

use super::{Event, Hooks, Moment, TOOL_TIMEOUT, Vendor, additional_context};

pub struct Gemini;

impl Vendor for Gemini {
    fn mcp_name(&self) -> &'static str {
        "gemini-cli"
    }
}

impl Hooks for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn server_file(&self) -> &'static str {
        ".gemini/settings.json"
    }

    fn hook_file(&self) -> &'static str {
        self.server_file()
    }

    fn events(&self) -> &'static [(&'static str, Moment)] {
        &[
            ("SessionStart", Moment::SessionStart),
            ("BeforeAgent", Moment::Prompt),
            ("BeforeTool", Moment::BeforeTool),
            ("AfterTool", Moment::AfterTool),
            ("AfterAgent", Moment::Stop),
        ]
    }

    fn approvals(&self) -> &'static [&'static str] {
        &[
            "At a terminal, Gemini CLI asks you to trust the folder.",
            "Without one (gemini -p), the folder must be trusted already, as --skip-trust loads no server. Add \
             --allowed-mcp-server-names agent-rooms, or \"trust\": true to the server, or no tool is offered.",
        ]
    }

    fn allows_comments(&self) -> bool {
        true
    }

    fn timeout(&self) -> Option<(&'static str, u64)> {
        Some(("timeout", TOOL_TIMEOUT.as_secs() * 1000))
    }

    fn refusal(&self, reason: &str) -> Option<Value> {
        Some(json!({ "decision": "deny", "reason": reason }))
    }

    fn edited_paths(&self, event: &Event) -> Vec<String> {
        Vec::from_iter(event.argument(&["write_file", "replace"], "file_path"))
    }

    fn output(&self, event: &Event, moment: Moment, text: &str) -> Option<Value> {
        match moment {
            Moment::Stop => Some(json!({ "decision": "deny", "reason": text })),
            // The model gets only the error, so the text joins it, unless that error ends the turn.
            Moment::AfterTool if let Some(error) = event.tool_error() => {
                let is_fatal = ["stop_execution", "no_space_left"].iter().any(|fatal| error["type"] == *fatal);
                let reason = format!("{}\n\n{text}", error["message"].as_str().filter(|_| !is_fatal)?);
                Some(json!({ "decision": "deny", "reason": reason }))
            }
            _ => Some(additional_context(event, text)),
        }
    }

    fn drops_output_at_a_clear(&self) -> bool {
        true
    }

    /// Its events carry no mark, but a subagent's transcript is the last one written while it works.
    fn subagent(&self, event: &Event) -> Option<String> {
        event.tool_name.as_deref().filter(|tool| *tool != "invoke_agent")?;
        let own = event.transcript()?;
        let others = fs::read_dir(own.with_file_name(event.session()?)).ok()?.flatten();
        let (written, latest) =
            others.filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file.file_name()))).max()?;
        (written > own.metadata().ok()?.modified().ok()?).then(|| latest.display().to_string())
    }
}
