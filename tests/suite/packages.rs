//! The JavaScript and Python packages, installed outside the checkout from what `make packages` built.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use agent_rooms_tests::*;

pub struct Installed(pub Data);

impl Installed {
    pub fn new() -> Self {
        let (home, dist, version) = (Data::empty(), repository().join("dist"), env!("CARGO_PKG_VERSION"));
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

    pub fn embed(&self, script: &str, data: &Data) -> Embedded {
        let mut child = self.script(script, data).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Embedded { answers: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }
}

pub struct Embedded {
    child: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Embedded {
    pub fn begin(&mut self, tool: &str, arguments: &Value) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{}", json!([tool, arguments])).unwrap();
    }

    pub fn call(&mut self, tool: &str, arguments: &Value) -> Outcome {
        self.begin(tool, arguments);
        let mut answer: Value = serde_json::from_str(&self.answers.next().unwrap().unwrap()).unwrap();
        let Some(error) = answer["error"].as_str() else { return Ok(answer["result"].take()) };
        let class = match error.split(':').next().unwrap() {
            "VALIDATION_ERROR" => "ValidationError",
            "ROOM_NOT_FOUND" => "RoomNotFoundError",
            _ => "AgentRoomsError",
        };
        assert_eq!(answer["class"], class, "{error}");
        Err(error.into())
    }
}

impl Drop for Embedded {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}
