//! A scratch store, and a directory to work in.

use std::ffi::OsStr;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::postgres::SHARED;
use crate::{Client, binary};

const OURS_OR_A_CLIENTS: [&str; 4] = ["AGENT_COMM_", "CLAUDE_CODE_", "COPILOT_CLI", "PG"];

/// With this set to `postgres`, every test that is not about files runs on a database.
const STORE_VARIABLE: &str = "TEST_STORE";

pub struct Data {
    dir: tempfile::TempDir,
    /// Of the database, if the rooms are in one.
    pub url: Option<String>,
}

impl Data {
    /// On the store that this run tests.
    pub fn empty() -> Self {
        match std::env::var(STORE_VARIABLE).as_deref() {
            Ok("postgres") => Self::on_postgres(),
            Ok("files") | Err(_) => Self::on_files(),
            Ok(other) => panic!("{STORE_VARIABLE} must be files or postgres, not {other}"),
        }
    }

    pub fn on_files() -> Self {
        Self { dir: tempfile::tempdir().unwrap(), url: None }
    }

    pub fn on_postgres() -> Self {
        Self::at(SHARED.url(&SHARED.database()))
    }

    pub fn at(url: String) -> Self {
        Self { url: Some(url), ..Self::on_files() }
    }

    /// With one room, `r`.
    pub fn with_room() -> Self {
        let data = Self::empty();
        crate::stdout(&mut data.command(&["create", "r"]), "");
        data
    }

    pub fn dir(&self) -> &Path {
        self.dir.path()
    }

    pub fn path(&self, below: &str) -> PathBuf {
        self.dir().join(below)
    }

    /// The log of room `r`.
    pub fn log(&self) -> PathBuf {
        assert!(self.url.is_none(), "a test of files has on_files in its name");
        self.path("rooms/r/messages.jsonl")
    }

    pub fn write(&self, below: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(below).parent().unwrap()).unwrap();
        fs::write(self.path(below), bytes).unwrap();
    }

    pub fn read(&self, below: &str) -> String {
        fs::read_to_string(self.path(below)).unwrap()
    }

    /// Adds lines to room `r`, as another program would.
    pub fn append(&self, bytes: impl AsRef<[u8]>) {
        if self.url.is_some() {
            return drop(crate::stdout(&mut self.command(&["import", "r", "-"]), bytes));
        }
        OpenOptions::new().create(true).append(true).open(self.log()).unwrap().write_all(bytes.as_ref()).unwrap();
    }

    /// Every line of the log, each of which must be JSON.
    pub fn stored(&self) -> Vec<Value> {
        let log = if self.url.is_some() { self.cli(&["export", "r"]) } else { fs::read_to_string(self.log()).unwrap() };
        log.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }

    /// All that the store holds, with the names of its files.
    pub fn contents(&self) -> String {
        let output = match &self.url {
            Some(url) => {
                let mut dump = self.program(crate::postgres::program("pg_dump"));
                crate::run(dump.args(["--data-only", url]).env("PGOPTIONS", "-c bytea_output=escape"), "")
            }
            None => crate::run(self.program("grep").args(["-ra", "", "."]), ""),
        };
        assert!(output.status.success(), "{output:?}");
        String::from_utf8_lossy(&output.stdout).into()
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
        command.envs(self.url.iter().map(|url| ("AGENT_COMM_DATABASE_URL", url)));
        command
    }

    /// One of the scripts in `tests/clients`.
    pub fn script(&self, name: &str) -> Command {
        let mut command = if name.ends_with(".py") { self.program(crate::python()) } else { self.program("node") };
        command.arg(crate::repository().join("tests/clients").join(name));
        command
    }

    /// One of the scripts in `tests/page`.
    pub fn page_script(&self, name: &str) -> Command {
        let mut command = self.program("node");
        command.arg("--test-reporter=spec").arg(crate::repository().join("tests/page").join(name));
        command.env("BINARY", binary());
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
