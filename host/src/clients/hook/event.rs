//! What a client passes to a hook.

use serde::Deserialize;
use serde_json::value::RawValue;

/// Free text stays undecoded, because it may hold half a surrogate pair.
#[derive(Deserialize)]
pub struct Event {
    pub hook_event_name: String,
    session_id: Option<String>,
    conversation_id: Option<String>,
    /// Only within a subagent.
    pub agent_id: Option<String>,
    tool_name: Option<String>,
    tool_input: Option<Box<RawValue>>,
    prompt: Option<Box<RawValue>>,
    stop_hook_active: Option<bool>,
    loop_count: Option<u32>,
    status: Option<String>,
}

impl Event {
    pub fn parse(input: &str) -> serde_json::Result<Self> {
        serde_json::from_str(input.trim_start_matches('\u{feff}'))
    }

    pub fn session(&self) -> [Option<&str>; 2] {
        [self.conversation_id.as_deref().or(self.session_id.as_deref()), self.agent_id.as_deref()]
    }

    /// Clients put the server's name before a tool's in many ways, and Cursor leaves it out.
    pub fn calls_ours(&self, tool: &str) -> bool {
        let server = self.tool_name.as_deref().and_then(|called| called.strip_suffix(tool));
        server.is_some_and(|server| {
            ["", "MCP:"].contains(&server) || server.contains("room") || server.contains("communication")
        })
    }

    /// The argument of that name in a tool call.
    pub fn agent_name(&self) -> Option<String> {
        #[derive(Deserialize)]
        struct Input {
            #[serde(rename = "agentName")]
            name: String,
        }
        let json = self.tool_input.as_ref()?.get();
        let unquoted = serde_json::from_str::<String>(json);
        serde_json::from_str::<Input>(unquoted.as_deref().unwrap_or(json)).ok().map(|input| input.name)
    }

    pub fn prompt_contains(&self, text: &str) -> bool {
        self.prompt.as_ref().is_some_and(|prompt| prompt.get().contains(text))
    }

    /// Whether the turn has got this far only because a hook kept it going.
    pub fn is_continued(&self) -> bool {
        self.stop_hook_active == Some(true) || self.loop_count > Some(0)
    }

    /// The user interrupted the turn, or it failed.
    pub fn was_cut_short(&self) -> bool {
        self.status.as_ref().is_some_and(|status| status != "completed")
    }
}
