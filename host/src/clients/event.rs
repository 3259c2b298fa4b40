//! What a client passes to a hook.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

/// The point in a session at which a hook runs.
#[derive(Clone, Copy, PartialEq)]
pub enum HookPoint {
    SessionStart,
    Prompt,
    BeforeTool,
    AfterTool,
    Stop,
    SessionEnd,
}

/// The fields of all clients' events in one shape.
///
/// Free text is left as raw JSON, because it may hold half a surrogate pair, which would not decode.
#[derive(Deserialize)]
pub struct HookEvent {
    pub hook_event_name: String,
    session_id: Option<String>,
    conversation_id: Option<String>,
    /// Present only within a subagent.
    pub agent_id: Option<String>,
    pub turn_id: Option<String>,
    pub cwd: Option<PathBuf>,
    transcript_path: Option<PathBuf>,
    /// Why a session starts.
    source: Option<String>,
    pub tool_name: Option<String>,
    tool_input: Option<Box<RawValue>>,
    #[serde(alias = "tool_result")]
    tool_response: Option<Box<RawValue>>,
    prompt: Option<Box<RawValue>>,
    stop_hook_active: Option<bool>,
    loop_count: Option<u32>,
    status: Option<String>,
    /// These two say why a tool call failed.
    failure_type: Option<String>,
    is_interrupt: Option<bool>,
    timestamp: Option<IgnoredAny>,
    cursor_version: Option<IgnoredAny>,
}

impl HookEvent {
    /// Reads one value and no further, because some clients leave the input open.
    pub fn read(mut input: impl BufRead) -> serde_json::Result<Self> {
        let bom = "\u{feff}".as_bytes();
        if input.fill_buf().is_ok_and(|start| start.starts_with(bom)) {
            input.consume(bom.len());
        }
        let mut event = Self::deserialize(&mut serde_json::Deserializer::from_reader(input))?;
        // An empty path names no directory, so the hook's own is used, as when the field is absent.
        event.cwd.take_if(|dir| dir.as_os_str().is_empty());
        Ok(event)
    }

    pub fn session(&self) -> Option<&str> {
        self.conversation_id.as_deref().or(self.session_id.as_deref())
    }

    pub fn transcript(&self) -> Option<&Path> {
        self.transcript_path.as_deref().filter(|path| !path.as_os_str().is_empty())
    }

    pub fn is_compaction(&self) -> bool {
        self.source.as_deref() == Some("compact")
    }

    pub fn is_clear(&self) -> bool {
        self.source.as_deref() == Some("clear")
    }

    /// Whether the session starts because another was resumed, cleared or compacted.
    pub fn is_restart(&self) -> bool {
        self.source.as_ref().is_some_and(|source| source != "startup")
    }

    pub fn has_fields_that_claude_lacks(&self) -> bool {
        self.timestamp.is_some() || self.cursor_version.is_some()
    }

    pub fn tool_error(&self) -> Option<Value> {
        let mut fields: BTreeMap<String, &RawValue> = serde_json::from_str(self.tool_response.as_ref()?.get()).ok()?;
        let error = fields.remove("error").filter(|error| error.get() != "null")?;
        Some(serde_json::from_str(error.get()).unwrap_or_default())
    }

    /// Whether the model gets `text` as a prompt, or in the result of a wait.
    pub fn shows_model(&self, text: &str) -> bool {
        if self.prompt_contains(text) {
            return true;
        }
        let is_result_of_wait = self.calls_our_tool("wait_for_messages") && self.tool_error().is_none();
        is_result_of_wait && self.tool_response.as_ref().is_some_and(|result| result.get().contains(text))
    }

    /// Clients put the server's name before a tool's in many ways, and Cursor leaves it out.
    pub fn calls_our_tool(&self, tool: &str) -> bool {
        let server = self.tool_name.as_deref().and_then(|called| called.strip_suffix(tool));
        server.is_some_and(|server| {
            ["", "MCP:"].contains(&server) || server.contains("room") || server.contains("communication")
        })
    }

    /// The `agentName` argument of a tool call.
    pub fn agent_name(&self) -> Option<String> {
        #[derive(Deserialize)]
        struct Input {
            #[serde(rename = "agentName")]
            name: String,
        }
        let json = self.tool_input.as_ref()?.get();
        // Some clients pass the arguments as a string that holds JSON.
        let unquoted = serde_json::from_str::<String>(json);
        serde_json::from_str::<Input>(unquoted.as_deref().unwrap_or(json)).ok().map(|input| input.name)
    }

    /// A text argument, if the call is to one of `tools`.
    pub fn argument(&self, tools: &[&str], name: &str) -> Option<String> {
        if !tools.contains(&self.tool_name.as_deref()?) {
            return None;
        }
        let arguments: BTreeMap<String, &RawValue> = serde_json::from_str(self.tool_input.as_ref()?.get()).ok()?;
        serde_json::from_str(arguments.get(name)?.get()).ok()
    }

    /// The input of a tool that takes only a text.
    pub fn whole_input(&self) -> Option<String> {
        serde_json::from_str(self.tool_input.as_ref()?.get()).ok()
    }

    pub fn prompt_contains(&self, text: &str) -> bool {
        self.prompt.as_ref().is_some_and(|prompt| prompt.get().contains(text))
    }

    /// Whether the turn has got this far only because a hook kept it going.
    pub fn is_continued(&self) -> bool {
        self.stop_hook_active == Some(true) || self.loop_count > Some(0)
    }

    /// Whether the user interrupted the turn, or it failed.
    pub fn was_cut_short(&self) -> bool {
        self.is_interrupt == Some(true) || self.status.as_ref().is_some_and(|status| status != "completed")
    }

    /// Whether a tool call failed because the user or a hook did not allow it.
    pub fn was_refused(&self) -> bool {
        self.failure_type.as_deref() == Some("permission_denied")
    }
}
