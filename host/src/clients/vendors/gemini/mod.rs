//! Gemini CLI.

mod headless;
mod home;
mod policy;
mod trust;

use std::fs;

use serde_json::{Value, json};

pub use self::trust::inherit_trust;
use super::common::additional_context;
use crate::clients::client::Client;
use crate::clients::event::{HookEvent, HookPoint};
use crate::clients::hooks::Hooks;
use crate::clients::profile::{CallBehaviour, Profile, SettingsFormat, TOOL_TIMEOUT};

const SETTINGS_FILE: &str = ".gemini/settings.json";
/// The types of the tool errors that end a turn.
const FATAL_ERRORS: [&str; 2] = ["stop_execution", "no_space_left"];

pub const CLIENT: Client = Client { profile: &PROFILE, hooks: &Gemini, headless: Some(&Gemini) };

const PROFILE: Profile = Profile {
    name: "gemini",
    mcp_name: "gemini-cli",
    server_file: SETTINGS_FILE,
    hook_file: SETTINGS_FILE,
    events: &[
        ("SessionStart", HookPoint::SessionStart),
        ("BeforeAgent", HookPoint::Prompt),
        ("BeforeTool", HookPoint::BeforeTool),
        ("AfterTool", HookPoint::AfterTool),
        ("AfterAgent", HookPoint::Stop),
    ],
    approvals: &[
        "At a terminal, Gemini CLI asks you to trust the folder.",
        "Without one (gemini -p), the folder must be trusted already, as --skip-trust loads no server. Add \
         --allowed-mcp-server-names agent-rooms, or \"trust\": true to the server, or no tool is offered.",
    ],
    format: SettingsFormat {
        allows_comments: true,
        timeout: Some(("timeout", TOOL_TIMEOUT.as_secs() * 1000)),
        ..SettingsFormat::USUAL
    },
    calls: CallBehaviour { checks_arguments: true, ..CallBehaviour::USUAL },
    has_threads: false,
    drops_output_on_clear: true,
};

struct Gemini;

impl Hooks for Gemini {
    fn output(&self, event: &HookEvent, point: HookPoint, text: &str) -> Option<Value> {
        match point {
            HookPoint::Stop => Some(deny(text)),
            // After a failed call the model is shown only the error, so our text has to become part of it.
            HookPoint::AfterTool if let Some(error) = event.tool_error() => {
                if FATAL_ERRORS.iter().any(|fatal| error["type"] == *fatal) {
                    return None;
                }
                Some(deny(&format!("{}\n\n{text}", error["message"].as_str()?)))
            }
            _ => Some(additional_context(event, text)),
        }
    }

    fn refusal(&self, reason: &str) -> Option<Value> {
        Some(deny(reason))
    }

    fn edited_paths(&self, event: &HookEvent) -> Vec<String> {
        Vec::from_iter(event.argument(&["write_file", "replace"], "file_path"))
    }

    /// Its events do not say whether they come from a subagent. But while a subagent works, that subagent's
    /// transcript is newer than the session's own.
    fn subagent(&self, event: &HookEvent) -> Option<String> {
        if event.tool_name.as_deref()? == "invoke_agent" {
            return None;
        }
        let own_transcript = event.transcript()?;
        let subagent_transcripts = fs::read_dir(own_transcript.with_file_name(event.session()?)).ok()?;
        let (newest_time, newest_name) = subagent_transcripts
            .flatten()
            .filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file.file_name())))
            .max()?;
        let own_time = own_transcript.metadata().ok()?.modified().ok()?;
        (newest_time > own_time).then(|| newest_name.display().to_string())
    }
}

fn deny(reason: &str) -> Value {
    json!({ "decision": "deny", "reason": reason })
}
