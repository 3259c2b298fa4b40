//! Gemini CLI.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Event, Hooks, Moment, TOOL_TIMEOUT, Vendor, additional_context};
use crate::clients::config;
use crate::clients::headless::{Headless, Report, Start};
use crate::platform;

const HOME_VARIABLE: &str = "GEMINI_CLI_HOME";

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

    fn headless(&self) -> Option<&dyn Headless> {
        Some(self)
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

/// No flag gives it a server or hooks. So it gets a home of links to its user's, in which only the settings are ours.
impl Headless for Gemini {
    fn command(&self, start: &Start) -> Result<Command> {
        let users = env::var_os(HOME_VARIABLE).map(PathBuf::from).or_else(env::home_dir).context("there is no home")?;
        let (home, file) = (start.dir.join("gemini"), self.server_file());
        fs::create_dir_all(home.join(".gemini"))?;
        let own = fs::read_dir(users.join(".gemini")).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let shared = own.map(|name| Path::new(".gemini").join(name)).chain([".agents", ".env"].map(PathBuf::from));
        for path in shared.filter(|path| path != file && users.join(path).exists() && !home.join(path).exists()) {
            let _ = fs::remove_file(home.join(&path));
            platform::link(&users.join(&path), &home.join(&path))?;
        }
        let theirs = fs::read_to_string(users.join(file)).unwrap_or_default();
        let mut settings =
            config::json::value(&start.settings(file, theirs.trim_start_matches('\u{feff}'))?, start.client)?;
        settings["mcpServers"]["agent-rooms"]["trust"] = true.into();
        fs::write(home.join(file), settings.to_string())?;

        let mut command = Command::new("gemini");
        command.env(HOME_VARIABLE, home).args(["--output-format", "stream-json"]);
        // The entry that `setup` wrote in a project takes the place of ours, and is not trusted.
        if fs::read_to_string(start.workplace.join(file)).is_ok_and(|project| project.contains("\"agent-rooms\"")) {
            command.arg("--allowed-mcp-server-names=agent-rooms");
        }
        command.args(start.session.iter().flat_map(|session| ["--resume", session])).args(start.arguments);
        Ok(command)
    }

    fn read(&self, event: &Value, report: &mut Report) {
        match event["type"].as_str() {
            Some("init") => report.set_session(&event["session_id"]),
            Some("result") if event["status"] == "success" => {
                report.has_answered = true;
                report.count(&event["stats"], &["input_tokens"], &["output_tokens"]);
            }
            Some("result") => report.fail(&event["error"]["message"]),
            _ => {}
        }
    }

    fn lost_session(&self) -> Option<&'static str> {
        Some("Error resuming session")
    }

    fn trust(&self) -> Option<(&'static str, &'static str)> {
        Some(("not running in a trusted directory", "Start gemini there once, and trust the folder or its parent."))
    }
}
