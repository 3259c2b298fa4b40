//! The command line by which a client starts this program, as a server or as a hook.

use anyhow::{Error, Result};

use super::event::HookPoint;
use super::quoting;

/// The name under which clients know our MCP server.
pub const SERVER_NAME: &str = "agent-rooms";

/// PowerShell would turn the status by which a watcher asks for a turn into 1. To Bash this is a plain `exit`.
const KEEP_STATUS: &str = "; exit $LASTEXITCODE";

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

    /// The hook's command, word by word.
    pub fn hook_words<'a>(&'a self, client_name: &'a str, point: HookPoint) -> Vec<&'a str> {
        let mut words = self.words();
        words.extend(["hook", client_name]);
        if self.guards && point == HookPoint::BeforeTool {
            words.push("--guard");
        }
        words
    }

    /// The hook's command, quoted for the shells that clients use on this system.
    pub fn hook_command(&self, client_name: &str, point: HookPoint) -> Result<String> {
        let words = self.hook_words(client_name, point);
        if cfg!(windows) {
            quoting::for_bash_and_powershell(&words).map_err(Error::msg)
        } else {
            Ok(shlex::try_join(words)?)
        }
    }

    /// Whether `word` is how a hook's command names `program`.
    pub fn names_program(word: &str, program: &str) -> bool {
        word == program || word == quoting::with_forward_slashes(program)
    }

    /// The command of the watcher that goes with a hook's command.
    pub fn watch_command(hook_command: &str) -> String {
        format!("{hook_command} --watch{}", if cfg!(windows) { KEEP_STATUS } else { "" })
    }

    /// The command of a hook or a watcher, up to the client's name.
    pub fn without_hook_flags(command: &str) -> &str {
        command.trim_end_matches(KEEP_STATUS).trim_end_matches(" --watch").trim_end_matches(" --guard")
    }
}
