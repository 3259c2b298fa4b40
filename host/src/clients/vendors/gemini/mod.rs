//! Gemini CLI.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::common::additional_context;
use crate::clients::client::Client;
use crate::clients::config;
use crate::clients::event::{HookEvent, HookPoint};
use crate::clients::headless::{Headless, TurnSetup};
use crate::clients::hooks::Hooks;
use crate::clients::launch::SERVER_NAME;
use crate::clients::output::{self, Output};
use crate::clients::profile::{CallBehaviour, Profile, SettingsFormat, TOOL_TIMEOUT};
use crate::platform;

const HOME_VARIABLE: &str = "GEMINI_CLI_HOME";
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
    calls: CallBehaviour::USUAL,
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

impl Headless for Gemini {
    fn command(&self, turn: &TurnSetup) -> Result<Command> {
        let mut command = Command::new("gemini");
        command.env(HOME_VARIABLE, prepare_home(turn)?);
        command.args(["--output-format", "stream-json"]);
        // An entry that `setup` wrote in the project overrides the trusted one in the home, so it must be allowed.
        let project_settings = fs::read_to_string(turn.working_dir.join(SETTINGS_FILE)).unwrap_or_default();
        if project_settings.contains("\"agent-rooms\"") {
            command.arg("--allowed-mcp-server-names=agent-rooms");
        }
        command.args(turn.session_arguments("--resume"));
        command.args(&turn.options.arguments);
        Ok(command)
    }

    fn output_format(&self) -> &'static dyn Output {
        &output::gemini::Gemini
    }
}

/// Gemini has no flag that adds a server or hooks. So we make it a home directory with settings that have ours,
/// in which everything else is a link into the user's home.
fn prepare_home(turn: &TurnSetup) -> Result<PathBuf> {
    let user_home = env::var_os(HOME_VARIABLE).map(PathBuf::from).or_else(env::home_dir);
    let user_home = user_home.context("cannot find your home directory, which holds Gemini's settings")?;
    let home = turn.scratch_dir.join("gemini");
    fs::create_dir_all(home.join(".gemini"))?;
    link_user_files(&user_home, &home)?;

    let user_settings = fs::read_to_string(user_home.join(SETTINGS_FILE)).unwrap_or_default();
    let with_ours = turn.settings(&PROFILE, SETTINGS_FILE, user_settings.trim_start_matches('\u{feff}'))?;
    let mut settings = config::to_value(&PROFILE, &with_ours)?;
    settings["mcpServers"][SERVER_NAME]["trust"] = true.into();
    fs::write(home.join(SETTINGS_FILE), settings.to_string())?;
    Ok(home)
}

fn link_user_files(user_home: &Path, home: &Path) -> Result<()> {
    let mut paths = vec![PathBuf::from(".agents"), PathBuf::from(".env")];
    for entry in fs::read_dir(user_home.join(".gemini")).into_iter().flatten().flatten() {
        paths.push(Path::new(".gemini").join(entry.file_name()));
    }
    for path in paths {
        let target = user_home.join(&path);
        let link = home.join(&path);
        if path == Path::new(SETTINGS_FILE) || !target.exists() || link.exists() {
            continue;
        }
        if link.is_symlink() {
            // It points to something that is gone.
            fs::remove_file(&link)?;
        }
        platform::link(&target, &link)?;
    }
    Ok(())
}
