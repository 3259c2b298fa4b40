//! A git repository beside a room, and agents that work on it.

use std::path::PathBuf;
use std::process::Command;

use agent_rooms_tests::*;

use crate::running::agent::{self, Agent};

/// Names a directory whose `git` is tested in place of the system's.
const GIT_DIR_VARIABLE: &str = "TEST_GIT_DIR";

const SETTINGS: &str = "[user]\nname = Pat\nemail = pat@example.com\n[protocol \"file\"]\nallow = always\n";

/// Goes before each agent's script. `$id` is the task whose branch it is on, and `finish` hands that in.
pub const PRELUDE: &str = r#"
id=$(PATH=${PATH#*:} git branch --show-current | sed -n 's/%2E/./g; s|^task/r/||p')
finish() { agent-rooms task done r --note "${1:-Do $id}" -- "$id" >&2; }
"#;

/// The repository is in `project`, on the branch `main`, with the file `a.txt`.
pub struct Project {
    pub data: Data,
}

impl Project {
    pub fn new() -> Self {
        Self::with_durations(&[])
    }

    pub fn with_durations(durations: &[(&str, u64)]) -> Self {
        let durations = [&[("until-done", 0), ("keeper-grace", 200)], durations].concat();
        let project = Self { data: Data::with_room().with_durations(&durations) };
        project.data.write("home/.gitconfig", SETTINGS);
        project.sh_in(".", "git init -q -b main project; cd project; echo a >a.txt; git add .; git commit -qm Start");
        project
    }

    /// Keeps the settings of whoever runs the tests away from git.
    pub fn isolate(&self, command: &mut Command, first_dir: &str) {
        let mut dirs = vec![self.data.path(first_dir)];
        dirs.extend(std::env::var_os(GIT_DIR_VARIABLE).map(PathBuf::from));
        dirs.extend([binary().parent().unwrap().into(), "/usr/bin".into(), "/bin".into()]);
        command.env("PATH", std::env::join_paths(dirs).unwrap()).env("HOME", self.data.path("home"));
        command.env("GIT_CONFIG_NOSYSTEM", "1").env_remove("XDG_CONFIG_HOME").env("T", self.data.dir());
    }

    /// Runs a script in the user's checkout, and gives what it prints. `$T` is the directory around the project.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        self.sh_in("project", script)
    }

    #[track_caller]
    pub fn sh_in(&self, dir: &str, script: &str) -> String {
        let mut shell = self.data.program("sh");
        self.isolate(&mut shell, "home");
        stdout(shell.args(["-ec", script]).current_dir(self.data.path(dir)), "").trim_end().into()
    }

    /// Writes a program. Another process does it, because a file that one of our threads has open cannot be run.
    pub fn install(&self, path: &str, script: &str) {
        self.data.write(&format!("{path}.text"), format!("#!/bin/sh\n{script}\n"));
        self.sh_in(".", &format!("cp {path}.text {path}; rm {path}.text; chmod +x {path}"));
    }

    /// Adds a submodule `lib`, with the file `l.txt`.
    pub fn add_submodule(&self) {
        self.sh_in(".", "git init -q -b main lib; cd lib; echo l >l.txt; git add .; git commit -qm Lib");
        self.sh("git submodule -q add ../lib lib; git commit -qm 'Add lib'");
    }

    pub fn add_task(&self, id: &str, flags: &[&str]) {
        self.data.cli(&[&["task", "add"], flags, &["--", "r", id, "Work"]].concat());
    }

    pub fn task(&self, id: &str) -> Value {
        let list: Value = serde_json::from_str(&self.data.cli(&["task", "list", "r", "--json"])).unwrap();
        list["tasks"].as_array().unwrap().iter().find(|task| task["id"] == id).unwrap().clone()
    }

    #[track_caller]
    pub fn awaits(&self, id: &str, state: &str) {
        eventually(&format!("{id} is {state}"), || self.task(id)["state"] == state);
    }

    /// The diff that was handed in last.
    pub fn diff(&self) -> String {
        let line = self.data.stored().into_iter().rfind(|line| !line["attachment"].is_null()).unwrap();
        self.data.cli(&["read", "r", "--attachment", &line["seq"].to_string()])
    }

    /// The files in a commit, on one line.
    pub fn files(&self, revision: &str) -> String {
        self.sh(&format!("git ls-tree -r --name-only {revision}")).replace('\n', " ")
    }

    /// All of the user's that must never be touched.
    pub fn belongings(&self) -> String {
        self.sh("git rev-parse HEAD --symbolic-full-name HEAD; git stash list; cksum .git/index *.txt; ls -A")
    }

    pub fn command(&self, name: &str, flags: &[&str]) -> Command {
        let mut command = agent::command(&self.data, name, &[&["--worktree"], flags].concat());
        self.isolate(&mut command, name);
        command.current_dir(self.data.path("project"));
        command
    }

    pub fn spawn(&self, name: &'static str, script: &str, command: &mut Command) -> Agent<'_> {
        Agent::spawn(&self.data, name, &format!("{PRELUDE}{script}"), command)
    }

    pub fn start(&self, name: &'static str, script: &str, flags: &[&str]) -> Agent<'_> {
        self.spawn(name, script, &mut self.command(name, flags))
    }

    /// Runs a command to its end, which must be the exit status `code`.
    #[track_caller]
    pub fn finish(&self, name: &'static str, script: &str, command: &mut Command, code: i32) -> Agent<'_> {
        let mut agent = self.spawn(name, script, command);
        assert_eq!(agent.status(), Some(code), "{}", agent.file("output"));
        agent
    }

    /// Gives an agent that many turns, and has its work committed.
    #[track_caller]
    pub fn work(&self, name: &'static str, turns: u32, script: &str) -> Agent<'_> {
        self.finish(name, script, &mut self.command(name, &["--max-turns", &turns.to_string()]), 0)
    }

    /// The command for one turn of `ann`, with or without a task.
    pub fn one_turn(&self, flags: &[&str]) -> Command {
        self.command("ann", &[&["--max-turns", "1", "Go."], flags].concat())
    }

    #[track_caller]
    pub fn turn(&self, script: &str) -> Agent<'_> {
        self.finish("ann", script, &mut self.one_turn(&[]), 0)
    }

    /// Starts an agent whose turn does not end, and waits until its script has run.
    pub fn start_endless_turn(&self, name: &'static str, script: &str) -> Agent<'_> {
        let agent = self.start(name, &format!("{script}\ntouch \"$here/has-run\"; sleep 300"), &[]);
        eventually("the script has run", || self.data.path(&format!("{name}/has-run")).exists());
        agent
    }
}

#[test]
fn the_git_that_is_named_is_the_one_under_test() {
    let project = Project::new();
    let expected = std::env::var_os(GIT_DIR_VARIABLE).map_or("/usr/bin".into(), PathBuf::from).join("git");
    assert_eq!(project.turn(r#"command -v git >"$here/seen""#).file("seen").trim(), expected.to_str().unwrap());
}
