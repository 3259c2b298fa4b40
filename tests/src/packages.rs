//! The JavaScript and Python packages, installed outside the checkout from what `make packages` built.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::{Data, Outcome, Value, json, python, repository, stdout};

/// A temporary directory in which both packages are installed.
pub struct Installed(pub Data);

impl Installed {
    #[expect(clippy::new_without_default, reason = "it installs things")]
    pub fn new() -> Self {
        let home = Data::empty();
        let dist = repository().join("dist");
        let version = env!("CARGO_PKG_VERSION");
        home.write("package.json", r#"{"type":"module"}"#);
        let mut npm = home.program(if cfg!(windows) { "npm.cmd" } else { "npm" });
        npm.args(["install", "--prefer-offline", "--no-audit", "--no-fund"]);
        stdout(npm.arg(dist.join(format!("agent-rooms-{version}.tgz"))), "");
        let mut pip = home.program(python());
        pip.args(["-m", "pip", "install", "--no-deps", "--target", "."]);
        stdout(pip.arg(dist.join(format!("agent_rooms-{version}-py3-none-any.whl"))), "");
        Self(home)
    }

    /// A script of `tests/clients`, copied beside the packages so that it finds them.
    pub fn script(&self, name: &str, data: &Data) -> Command {
        if !self.0.path(name).exists() {
            std::fs::copy(repository().join("tests/clients").join(name), self.0.path(name)).unwrap();
        }
        let mut command = if name.ends_with(".py") { data.program(python()) } else { data.program("node") };
        command.arg(self.0.path(name));
        command
    }

    /// Starts a script that answers tool calls through one of the packages.
    pub fn embed(&self, script: &str, data: &Data) -> Embedded {
        let mut child = self.script(script, data).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Embedded { answers: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }
}

/// A process that embeds the component. It reads one call per line, and writes one answer per line.
pub struct Embedded {
    child: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Embedded {
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Starts a call. A failure to write is ignored, because reading the answer reports a process that has died.
    pub fn begin(&mut self, tool: &str, arguments: &Value) {
        let _ = self.child.stdin.as_mut().unwrap().write_all(format!("{}\n", json!([tool, arguments])).as_bytes());
    }

    pub fn call(&mut self, tool: &str, arguments: &Value) -> Outcome {
        self.begin(tool, arguments);
        self.try_finish().expect("the process died")
    }

    /// Waits for the outcome of a call. Returns `None` if the process died first.
    pub fn try_finish(&mut self) -> Option<Outcome> {
        let mut answer: Value = serde_json::from_str(&self.answers.next()?.ok()?).ok()?;
        let Some(error) = answer["error"].as_str() else { return Some(Ok(answer["result"].take())) };
        let class = match error.split(':').next().unwrap() {
            "VALIDATION_ERROR" => "ValidationError",
            "ROOM_NOT_FOUND" => "RoomNotFoundError",
            "STORAGE_ERROR" => "StorageError",
            _ => "AgentRoomsError",
        };
        assert_eq!(answer["class"], class, "{error}");
        Some(Err(error.into()))
    }
}

impl Drop for Embedded {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}
