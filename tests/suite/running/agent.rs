//! An agent that `run` has started, with a script in its client's place.

use std::fs::File;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command};

use agent_rooms_tests::*;

pub struct Agent<'a> {
    data: &'a Data,
    name: &'static str,
    pub process: Child,
}

pub fn command(data: &Data, name: &str, flags: &[&str]) -> Command {
    let dirs = [data.path(name), binary().parent().unwrap().into(), "/usr/bin".into(), "/bin".into()];
    let mut command = data.command(&["run", "claude", "--agent", name, "--room", "r"]);
    command.args(flags).env("PATH", std::env::join_paths(dirs).unwrap());
    command
}

/// A script that goes on once the test has made this file in the agent's directory.
pub fn gate(file: &str) -> String {
    format!(r#"until [ -e "$here/{file}" ]; do sleep 0.02; done"#)
}

impl<'a> Agent<'a> {
    pub fn start(data: &'a Data, name: &'static str, script: &str, flags: &[&str]) -> Self {
        Self::start_in(".", data, name, script, flags)
    }

    pub fn start_in(dir: &str, data: &'a Data, name: &'static str, script: &str, flags: &[&str]) -> Self {
        let agent = Self::spawn(data, name, script, command(data, name, flags).current_dir(data.path(dir)));
        agent.says("runs in");
        agent
    }

    /// Starts a [`command`], and does not wait until the agent is ready.
    pub fn spawn(data: &'a Data, name: &'static str, script: &str, command: &mut Command) -> Self {
        data.write(&format!("{name}/script"), script);
        // Copied by another process, because a file that one of our threads has open for writing cannot be run.
        let stand_in = repository().join("tests/clients/stand_in_claude.sh");
        stdout(data.program("cp").arg(stand_in).arg(format!("{name}/claude")), "");
        #[cfg(unix)]
        std::fs::set_permissions(data.path(&format!("{name}/claude")), PermissionsExt::from_mode(0o755)).unwrap();
        let output = File::create(data.path(&format!("{name}/output"))).unwrap();
        let process = command.stdout(output.try_clone().unwrap()).stderr(output).spawn();
        Self { data, name, process: process.unwrap() }
    }

    pub fn file(&self, name: &str) -> String {
        self.data.read(&format!("{}/{name}", self.name))
    }

    #[track_caller]
    pub fn says(&self, text: &str) {
        eventually(text, || self.file("output").contains(text));
    }

    pub fn turns(&self) -> usize {
        (0..).take_while(|turn| self.data.path(&format!("{}/prompt{turn}", self.name)).exists()).count()
    }

    pub fn status(&mut self) -> Option<i32> {
        eventually("it ends", || self.process.try_wait().unwrap().is_some());
        self.process.wait().unwrap().code()
    }
}

impl Drop for Agent<'_> {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
