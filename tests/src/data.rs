//! A scratch data directory.

use std::ffi::OsStr;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::{Client, binary};

const OURS_OR_A_CLIENTS: [&str; 3] = ["AGENT_COMM_", "CLAUDE_CODE_", "COPILOT_CLI"];

pub struct Data(tempfile::TempDir);

impl Data {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With one room, `r`.
    pub fn with_room() -> Self {
        let data = Self::empty();
        crate::stdout(&mut data.command(&["create", "r"]), "");
        data
    }

    pub fn dir(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, below: &str) -> PathBuf {
        self.dir().join(below)
    }

    /// The log of room `r`.
    pub fn log(&self) -> PathBuf {
        self.path("rooms/r/messages.jsonl")
    }

    pub fn write(&self, below: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(below).parent().unwrap()).unwrap();
        fs::write(self.path(below), bytes).unwrap();
    }

    pub fn read(&self, below: &str) -> String {
        fs::read_to_string(self.path(below)).unwrap()
    }

    pub fn append(&self, bytes: impl AsRef<[u8]>) {
        OpenOptions::new().create(true).append(true).open(self.log()).unwrap().write_all(bytes.as_ref()).unwrap();
    }

    /// Every line of the log, each of which must be JSON.
    pub fn stored(&self) -> Vec<Value> {
        fs::read_to_string(self.log()).unwrap().lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }

    /// Any program, with this as its only setting.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in
            std::env::vars().filter(|(name, _)| OURS_OR_A_CLIENTS.iter().any(|start| name.starts_with(start)))
        {
            command.env_remove(name);
        }
        command.env("AGENT_COMM_DATA_DIR", self.dir()).current_dir(self.dir());
        command
    }

    /// One of the scripts in `tests/clients`.
    pub fn script(&self, name: &str) -> Command {
        let mut command = if name.ends_with(".py") { self.program(crate::python()) } else { self.program("node") };
        command.arg(crate::repository().join("tests/clients").join(name));
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(binary());
        command.args(arguments);
        command
    }

    /// The stdout of a command that must succeed.
    #[track_caller]
    pub fn cli(&self, arguments: &[&str]) -> String {
        crate::stdout(&mut self.command(arguments), "")
    }

    pub fn server(&self) -> Client {
        self.server_with(&[])
    }

    pub fn server_with(&self, flags: &[&str]) -> Client {
        Client::start(&mut self.command(flags))
    }
}

/// A line of a log, as another program would write it.
pub fn line(id: impl ToString, text: &str) -> String {
    let message = json!({ "id": format!("id-{}", id.to_string()), "agentName": "old", "message": text, "timestamp": "2024-01-01T10:00:00.000Z" });
    format!("{message}\n")
}
