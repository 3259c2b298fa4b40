//! The command line by which a client starts this program, as a server or as a hook.

use anyhow::Result;

use super::event::HookPoint;

/// The name under which clients know our MCP server.
pub const SERVER_NAME: &str = "agent-rooms";

#[derive(Clone, PartialEq)]
pub struct Launch {
    pub program: String,
    pub flags: Vec<String>,
    /// Whether the hook before a tool call refuses an edit to a path that another agent has claimed.
    pub guards: bool,
}

impl Launch {
    /// The server's command, word by word.
    pub fn words(&self) -> Vec<&str> {
        let mut words = vec![self.program.as_str()];
        words.extend(self.flags.iter().map(String::as_str));
        words
    }

    /// The word that follows `flag`.
    pub fn value_of(&self, flag: &str) -> Option<&str> {
        let position = self.flags.iter().position(|word| word == flag)?;
        self.flags.get(position + 1).map(String::as_str)
    }

    /// The hook's command, quoted for a shell.
    pub fn hook_command(&self, client_name: &str, point: HookPoint) -> Result<String> {
        let mut words = self.words();
        words.extend(["hook", client_name]);
        if self.guards && point == HookPoint::BeforeTool {
            words.push("--guard");
        }
        Ok(shlex::try_join(words)?)
    }
}
