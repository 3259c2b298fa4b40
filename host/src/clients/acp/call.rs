//! What is known of one call of a tool, from its announcement, its updates and the request for its permission.

use std::path::{Path, PathBuf};

use agent_client_protocol_schema::v1::{ToolCallContent, ToolCallStatus, ToolCallUpdate, ToolKind};
use serde_json::Value;

use super::dialect::Dialect;
use crate::clients::launch::SERVER_NAME;
use crate::clients::output::{ToolCall, one_line};

/// The arguments in which agents name a file or a folder, in lower case and without `_`.
const PATH_ARGUMENTS: [&str; 12] = [
    "path",
    "filepath",
    "filename",
    "movepath",
    "oldpath",
    "newpath",
    "source",
    "destination",
    "cwd",
    "workdir",
    "dirpath",
    "directory",
];
/// With one of these, the argument `command` is not all that decides what runs.
const HIDDEN_PARTS: [&str; 3] = ["args", "env", "environment"];
const SHELLS: [&str; 3] = ["sh", "bash", "zsh"];

#[derive(Clone, Default)]
pub struct Call {
    pub id: String,
    pub kind: ToolKind,
    pub status: ToolCallStatus,
    title: String,
    /// Its title when it was announced, which is when agents give the name of an MCP tool in full.
    first_title: Option<String>,
    name: Option<String>,
    /// The MCP server that has the tool, where the agent says so outright.
    server: Option<String>,
    input: Option<Value>,
    locations: Vec<PathBuf>,
    changed_files: Vec<PathBuf>,
    /// Whether it has been reported as an action.
    pub is_reported: bool,
}

impl Call {
    pub fn update(&mut self, update: ToolCallUpdate) {
        let fields = update.fields;
        self.id = update.tool_call_id.to_string();
        self.kind = fields.kind.unwrap_or(self.kind);
        self.status = fields.status.unwrap_or(self.status);
        if let Some(title) = fields.title {
            self.first_title.get_or_insert_with(|| title.clone());
            self.title = title;
        }
        self.name = fields.name.or(self.name.take());
        self.input = fields.raw_input.or(self.input.take());
        if let Some(locations) = fields.locations {
            self.locations = locations.into_iter().map(|location| location.path).collect();
        }
        for content in fields.content.into_iter().flatten() {
            if let ToolCallContent::Diff(diff) = content
                && !self.changed_files.contains(&diff.path)
            {
                self.changed_files.push(diff.path);
            }
        }
        if let Some(server) = update.meta.as_ref().and_then(|meta| meta.get("gemini-cli")?.pointer("/mcp/server_name"))
        {
            self.server = server.as_str().map(String::from);
        }
    }

    /// Whether it has been announced before the model has finished writing its arguments.
    pub fn awaits_arguments(&self) -> bool {
        let Some(Value::Object(input)) = &self.input else { return false };
        let is_incomplete = input.is_empty() || (self.kind == ToolKind::Execute && !input.contains_key("command"));
        self.status == ToolCallStatus::Pending && is_incomplete
    }

    /// Whether it calls a tool of our server, which has `tools`.
    pub fn is_ours(&self, tools: &[&str]) -> bool {
        let names_our_tool = |name: &str| tool_in(name).is_some_and(|tool| tools.contains(&tool));
        if let Some(server) = &self.server {
            return server == SERVER_NAME;
        }
        if let Some(name) = &self.name {
            return names_our_tool(name);
        }
        // A model can word a title only through the call's arguments. So a title counts as the tool's name only if we
        // are shown those, and it is none of them.
        let (Some(title), Some(input)) = (&self.first_title, &self.input) else { return false };
        self.kind == ToolKind::Other && self.locations.is_empty() && names_our_tool(title) && !has_text(input, title)
    }

    /// The line of shell that it runs, if the agent has told us all of it.
    pub fn command(&self, dialect: Dialect) -> Option<String> {
        if self.kind != ToolKind::Execute {
            return None;
        }
        let Some(input) = &self.input else {
            // Gemini sends no arguments. The title of its shell tool is the very text that it runs.
            let is_gemini_shell = dialect == Dialect::Gemini && self.id.starts_with("run_shell_command");
            return is_gemini_shell.then(|| self.title.clone());
        };
        if HIDDEN_PARTS.iter().any(|part| !input[part].is_null()) {
            return None;
        }
        if let Some(line) = input["command"].as_str() {
            return Some(line.into());
        }
        let words: Vec<&str> = input["command"].as_array()?.iter().map(Value::as_str).collect::<Option<_>>()?;
        match words[..] {
            [shell, "-c" | "-lc", line] if is_system_shell(shell) => Some(line.into()),
            _ => shlex::try_join(words).ok(),
        }
    }

    /// Every file and folder that it names, in any of the places where agents do.
    pub fn paths(&self) -> Vec<PathBuf> {
        let mut paths = [self.locations.as_slice(), &self.changed_files].concat();
        if let Some(input) = &self.input {
            add_paths(input, &mut paths);
        }
        paths.sort();
        paths.dedup();
        paths
    }

    pub fn describe(&self, dialect: Dialect) -> ToolCall {
        let command = self.command(dialect);
        let path = self.locations.first().or(self.changed_files.first());
        let description = match (&command, path) {
            (Some(line), _) => format!("Shell: {line}"),
            (None, Some(path)) if self.kind != ToolKind::Execute => format!("{:?}: {}", self.kind, path.display()),
            (None, _) if self.title.is_empty() => "a tool".into(),
            (None, _) => self.title.clone(),
        };
        ToolCall { description: one_line(&description), command }
    }
}

/// What follows our server's name. Agents join the two in several ways, as in `mcp__agent-rooms__claim`.
fn tool_in(name: &str) -> Option<&str> {
    let name = ["mcp__", "mcp_"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    let rest = name.strip_prefix(SERVER_NAME)?;
    ["__", "_", "-", "/", "."].iter().find_map(|separator| rest.strip_prefix(separator))
}

fn has_text(value: &Value, text: &str) -> bool {
    match value {
        Value::String(own) => own.trim() == text,
        Value::Array(items) => items.iter().any(|item| has_text(item, text)),
        Value::Object(fields) => fields.values().any(|field| has_text(field, text)),
        _ => false,
    }
}

fn is_system_shell(program: &str) -> bool {
    let name = ["/bin/", "/usr/bin/"].iter().find_map(|dir| program.strip_prefix(dir)).unwrap_or(program);
    SHELLS.contains(&name)
}

fn add_paths(arguments: &Value, paths: &mut Vec<PathBuf>) {
    for item in arguments.as_array().into_iter().flatten() {
        add_paths(item, paths);
    }
    for (name, value) in arguments.as_object().into_iter().flatten() {
        let is_path = PATH_ARGUMENTS.contains(&name.to_ascii_lowercase().replace('_', "").as_str());
        match value.as_str() {
            Some(path) if is_path && !path.is_empty() => paths.push(Path::new(path).into()),
            _ => add_paths(value, paths),
        }
    }
}
