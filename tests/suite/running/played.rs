//! An agent under `run` whose model the test plays. Its client holds each turn open until the test ends it.

use std::process::Command;

use agent_rooms_tests::*;

use super::agent::Agent;
use crate::worktrees::project::Project;

const HOLD_THE_TURN: &str = r#"
printf '%s\0' "$PWD" "$@" >"$here/words$turn"
env | grep -e '^AGENT_COMM_' -e '^PGPASSFILE=' >"$here/staged"
mv "$here/staged" "$here/variables$turn"
until [ -e "$here/end$turn" ]; do sleep 0.02; done
. "$here/end$turn"
"#;

pub struct Played<'a> {
    pub agent: Agent<'a>,
    data: &'a Data,
    name: &'static str,
    turns_begun: usize,
}

pub struct Turn<'a> {
    pub prompt: String,
    /// Where the client runs.
    pub dir: String,
    data: &'a Data,
    /// The arguments with which the client is told to start our server.
    flags: Vec<String>,
    variables: String,
    end_file: String,
}

impl<'a> Played<'a> {
    pub fn start(data: &'a Data, name: &'static str, flags: &[&str]) -> Self {
        Self { agent: Agent::start(data, name, HOLD_THE_TURN, flags), data, name, turns_begun: 0 }
    }

    pub fn start_in_worktree(project: &'a Project, name: &'static str, flags: &[&str]) -> Self {
        Self { agent: project.start(name, HOLD_THE_TURN, flags), data: &project.data, name, turns_begun: 0 }
    }

    /// Waits until `run` has started the client again.
    #[track_caller]
    pub fn next_turn(&mut self) -> Turn<'a> {
        let Self { data, name, turns_begun: number, .. } = *self;
        self.turns_begun += 1;
        eventually("its next turn", || data.path(&format!("{name}/variables{number}")).exists());
        let file = |kind: &str| data.read(&format!("{name}/{kind}{number}"));
        let words = file("words");
        let servers = words.split('\0').find_map(|word| word.strip_prefix("--mcp-config=")).unwrap();
        let servers: Value = serde_json::from_str(servers).unwrap();
        Turn {
            prompt: file("prompt"),
            dir: words.split('\0').next().unwrap().into(),
            data,
            flags: serde_json::from_value(servers["mcpServers"]["agent-rooms"]["args"].clone()).unwrap(),
            variables: file("variables"),
            end_file: format!("{name}/end{number}"),
        }
    }
}

impl Turn<'_> {
    /// Our server, with the flags that `run` has given the client for it. They alone must tell it of the run.
    pub fn server(&self) -> Client {
        self.server_as("tests")
    }

    /// The same, for a client that gives `name` in the handshake.
    pub fn server_as(&self, name: &str) -> Client {
        Client::start_as(name, self.shell(&[]).env_remove("AGENT_COMM_UNDER_RUN").args(&self.flags))
    }

    /// What our hook prints for an event.
    pub fn hook(&self, event: &str, tool: &str, input: Value) -> String {
        let event = json!({ "session_id": "s", "hook_event_name": event, "tool_name": tool, "tool_input": input, "cwd": self.dir });
        stdout(self.shell(&[]).args(&self.flags).args(["hook", "claude", "--guard"]), event.to_string())
    }

    /// `agent-rooms` as the agent's shell would start it.
    pub fn shell(&self, arguments: &[&str]) -> Command {
        let mut command = self.data.command(arguments);
        command.envs(self.variables.lines().filter_map(|line| line.split_once('=')));
        command
    }

    /// The task that the prompt brings, with all that is given with it.
    #[track_caller]
    pub fn briefing(&self) -> Value {
        let line = self.prompt.lines().find(|line| line.starts_with(r#"{"task":"#));
        serde_json::from_str(line.unwrap_or_else(|| panic!("no task in {}", self.prompt))).unwrap()
    }

    pub fn end(self) {
        self.end_with("");
    }

    /// The client runs these shell commands, and then reports a good turn unless they exit.
    pub fn end_with(self, script: &str) {
        let staged = format!("{}.new", self.end_file);
        self.data.write(&staged, script);
        std::fs::rename(self.data.path(&staged), self.data.path(&self.end_file)).unwrap();
    }
}
