//! A temporary store for one test, and the commands that run on it.

use std::ffi::OsStr;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::postgres::SHARED;
use crate::{Client, binary};

/// Variables that begin with these would change what the program does, so it does not inherit them from the tests.
const CLEARED_ENV_PREFIXES: [&str; 4] = ["AGENT_COMM_", "CLAUDE_CODE_", "COPILOT_CLI", "PG"];

/// With this set to `postgres`, every test that is not about files runs on a database.
const STORE_VARIABLE: &str = "TEST_STORE";

/// A temporary directory, which is both the data directory and the working directory of the commands that it makes.
/// The rooms are in that directory, or in a database of their own.
pub struct Data {
    dir: tempfile::TempDir,
    /// The URL of the database, if the rooms are in one.
    pub url: Option<String>,
    /// The entries of `AGENT_COMM_TEST_DURATIONS`, each as `name=milliseconds`.
    durations: Vec<String>,
}

impl Data {
    /// An empty store, on files or on PostgreSQL as `TEST_STORE` says.
    pub fn empty() -> Self {
        match std::env::var(STORE_VARIABLE).as_deref() {
            Ok("postgres") => Self::on_postgres(),
            Ok("files") | Err(_) => Self::on_files(),
            Ok(other) => panic!("{STORE_VARIABLE} must be files or postgres, not {other}"),
        }
    }

    pub fn on_files() -> Self {
        Self { dir: tempfile::tempdir().unwrap(), url: None, durations: Vec::new() }
    }

    pub fn on_postgres() -> Self {
        Self::at(SHARED.url(&SHARED.database()))
    }

    /// A store in the database at `url`.
    pub fn at(url: String) -> Self {
        Self { url: Some(url), ..Self::on_files() }
    }

    /// Like [`Self::empty`], but with one room, `r`.
    pub fn with_room() -> Self {
        let data = Self::empty();
        crate::stdout(&mut data.command(&["create", "r"]), "");
        data
    }

    /// Replaces some of the program's durations, given in milliseconds, in every command that is made from now on.
    /// The names are those of the `NamedDuration` constants in `host/src`.
    ///
    /// Shorten only what the test waits out. A shortened time-out on work that must succeed fails on a busy machine.
    pub fn with_durations(mut self, durations: &[(&str, u64)]) -> Self {
        for (name, milliseconds) in durations {
            self.durations.push(format!("{name}={milliseconds}"));
        }
        self
    }

    pub fn dir(&self) -> &Path {
        self.dir.path()
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.dir().join(relative)
    }

    /// The path of the message log of room `r`.
    pub fn log(&self) -> PathBuf {
        assert!(self.url.is_none(), "a database has no log file; put on_files in the name of this test");
        self.path("rooms/r/messages.jsonl")
    }

    pub fn write(&self, relative: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), bytes).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// Adds lines to room `r`, as another program would.
    pub fn append(&self, bytes: impl AsRef<[u8]>) {
        if self.url.is_some() {
            crate::stdout(&mut self.command(&["import", "r", "-"]), bytes);
            return;
        }
        OpenOptions::new().create(true).append(true).open(self.log()).unwrap().write_all(bytes.as_ref()).unwrap();
    }

    /// Every stored line of room `r`, parsed. A line that is not JSON fails the test.
    pub fn stored(&self) -> Vec<Value> {
        let log = if self.url.is_some() { self.cli(&["export", "r"]) } else { fs::read_to_string(self.log()).unwrap() };
        log.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }

    /// A dump of the whole store, file names included, in which to look for text that must not be stored.
    pub fn contents(&self) -> String {
        let Some(url) = &self.url else { return self.lines_under(".") };
        let mut dump = self.program(crate::postgres::program("pg_dump"));
        crate::stdout(dump.args(["--data-only", url]).env("PGOPTIONS", "-c bytea_output=escape"), "")
    }

    /// Every line of every file under a directory, each after the path of its file and a colon.
    pub fn lines_under(&self, relative: &str) -> String {
        let mut found = String::new();
        for entry in unless_gone(fs::read_dir(self.path(relative))).into_iter().flatten() {
            let entry = entry.unwrap();
            let path = format!("{relative}/{}", entry.file_name().display());
            let Some(kind) = unless_gone(entry.file_type()) else { continue };
            if kind.is_dir() {
                found += &self.lines_under(&path);
            } else if kind.is_file() && unless_gone(entry.path().metadata()).is_some_and(|file| file.len() > 0) {
                // Empty files are passed over because some are locks, and Windows refuses to read a locked file.
                let bytes = unless_gone(fs::read(entry.path())).unwrap_or_default();
                found.extend(String::from_utf8_lossy(&bytes).lines().map(|line| format!("{path}:{line}\n")));
            }
        }
        found
    }

    /// A command for any program, which runs in this directory with the variables that select this store.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars() {
            if CLEARED_ENV_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command.env("AGENT_COMM_DATA_DIR", self.dir()).current_dir(self.dir());
        if let Some(url) = &self.url {
            command.env("AGENT_COMM_DATABASE_URL", url);
        }
        if !self.durations.is_empty() {
            command.env("AGENT_COMM_TEST_DURATIONS", self.durations.join(","));
        }
        command
    }

    /// A command that runs one of the scripts in `tests/clients`.
    pub fn script(&self, name: &str) -> Command {
        let mut command = if name.ends_with(".py") { self.program(crate::python()) } else { self.program("node") };
        command.arg(crate::repository().join("tests/clients").join(name));
        command
    }

    /// A command that runs one of the scripts in `tests/page`.
    pub fn page_script(&self, name: &str) -> Command {
        let mut command = self.program("node");
        command.arg("--test-reporter=spec").arg(crate::repository().join("tests/page").join(name));
        command.env("BINARY", binary());
        command
    }

    /// A command that runs agent-rooms on this store.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(binary());
        command.args(arguments);
        command
    }

    /// Runs agent-rooms, which must succeed, and returns its stdout.
    #[track_caller]
    pub fn cli(&self, arguments: &[&str]) -> String {
        crate::stdout(&mut self.command(arguments), "")
    }

    /// Starts an MCP server on stdio, and returns its client.
    pub fn server(&self) -> Client {
        self.server_with(&[])
    }

    pub fn server_with(&self, flags: &[&str]) -> Client {
        Client::start(&mut self.command(flags))
    }
}

/// Gives `None` for a file that a running server has removed meanwhile. Any other error fails the test.
fn unless_gone<T>(result: std::io::Result<T>) -> Option<T> {
    match result {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => None,
        result => Some(result.unwrap()),
    }
}

/// One line of a message log, as another program would write it.
pub fn line(id: impl ToString, text: &str) -> String {
    let message = json!({ "id": format!("id-{}", id.to_string()), "agentName": "old", "message": text, "timestamp": "2024-01-01T10:00:00.000Z" });
    format!("{message}\n")
}
