//! A team that is only the queue, and agents at terminals who hand in commits.

use std::fs;
use std::ops::Deref;

use agent_rooms_tests::*;

use crate::team::kit::{Running, Team};
use crate::worktrees::project::Project;

pub const SETTINGS: &str = r#"check = '. "$T/check"'"#;

/// Lists each run's files in `checked`, and waits while `hold` exists. Then `extra` runs. It fails if there is a file
/// `red`, or both `left` and `right`.
const CHECK: &str = r#"
echo * >>"$T/checked"
while [ -e "$T/hold" ]; do : >"$T/held"; sleep 0.02; done
. "$T/extra"
if [ -e red ] || { [ -e left ] && [ -e right ]; }; then echo "one test is red"; exit 1; fi
"#;

pub struct Queue(Team);

impl Deref for Queue {
    type Target = Team;

    fn deref(&self) -> &Team {
        &self.0
    }
}

impl Queue {
    /// The queue has not run yet. Agents commit in the worktree `desk`.
    pub fn new() -> Self {
        let project = Project::new();
        let project = Project { data: project.data.with_durations(&[("queue-pause", 20)]) };
        let queue = Self(Team::of(project, SETTINGS));
        queue.data.write("check", CHECK);
        queue.also_check("");
        queue.data.write("checked", "");
        queue.sh("git worktree add -q --detach ../desk");
        queue
    }

    /// The room lands work, and no queue is running.
    pub fn stopped() -> Self {
        let queue = Self::new();
        queue.open().kill();
        queue.data.write("checked", "");
        queue
    }

    /// Starts the queue in a room that has no open task, and waits until it is up.
    pub fn open(&self) -> Running<'_> {
        let run = self.start();
        run.says("Waiting for more work");
        run
    }

    pub fn start(&self) -> Running<'_> {
        self.start_run(&["--stay"])
    }

    pub fn also_check(&self, script: &str) {
        self.data.write("extra", script);
    }

    /// The files that each run of the check has seen.
    pub fn checked(&self) -> Vec<String> {
        self.data.read("checked").lines().map(String::from).collect()
    }

    /// Hands in a new task, and gives its commit once the check has begun. That goes on at [`Queue::release`].
    pub fn hold(&self, id: &str, script: &str) -> String {
        self.data.write("hold", "");
        let commit = self.submit(id, script);
        self.awaits_file("held");
        commit
    }

    pub fn release(&self) {
        fs::remove_file(self.data.path("hold")).unwrap();
    }

    /// Commits what a script does to `start`. No branch has the commit, and no checkout stays at it.
    pub fn commit_on(&self, start: &str, script: &str) -> String {
        let commit = "git add -A; git commit -q --allow-empty -m Work; git rev-parse HEAD; git checkout -q HEAD~";
        self.sh_in("desk", &format!("git checkout -q --detach {start}\n{script}\n{commit}"))
    }

    pub fn commit(&self, script: &str) -> String {
        self.commit_on("team/r", script)
    }

    /// Runs `agent-rooms task …` as an agent, in the agents' worktree.
    #[track_caller]
    pub fn act(&self, agent: &str, arguments: &[&str]) -> String {
        let mut command = self.data.command(&[&["--agent", agent, "task"], arguments].concat());
        self.isolate(&mut command, "home");
        stdout(command.current_dir(self.data.path("desk")), "")
    }

    /// Adds a task, which an agent named `by-ID` takes.
    pub fn begin(&self, id: &str, flags: &[&str]) {
        self.add_task(id, flags);
        self.act(&format!("by-{id}"), &["take", "r", id]);
    }

    #[track_caller]
    pub fn hand_in(&self, id: &str, commit: &str) {
        self.act(&format!("by-{id}"), &["done", "r", id, "--commit", commit]);
    }

    /// Hands in a new task without a reviewer, and gives its commit.
    pub fn submit(&self, id: &str, script: &str) -> String {
        let commit = self.commit(script);
        self.begin(id, &[]);
        self.hand_in(id, &commit);
        commit
    }

    #[track_caller]
    pub fn lands(&self, id: &str, script: &str) -> String {
        let commit = self.submit(id, script);
        self.awaits(id, "done");
        commit
    }

    /// Waits until a task that has been handed in comes back, and gives the last note on it.
    #[track_caller]
    pub fn comes_back(&self, id: &str) -> String {
        self.awaits(id, "working");
        let listed = self.data.server().call("list_tasks", json!({ "roomName": "r", "id": id }));
        listed["tasks"][0]["notes"].as_array().unwrap().last().unwrap()["note"].as_str().unwrap().into()
    }

    pub fn head(&self) -> String {
        self.sh("git rev-parse team/r")
    }

    pub fn has(&self, commit: &str) -> bool {
        self.sh("git rev-list team/r").contains(commit)
    }

    /// Puts a script in front of the git that the queue runs. `git` in it is the real one.
    pub fn intercept_git(&self, script: &str) {
        self.install("bin/git", &format!("PATH=${{PATH#*:}}\n{script}\nexec git \"$@\""));
    }

    /// Runs a script once, when the queue is about to move the team's branch.
    pub fn at_next_move(&self, script: &str) {
        self.data.write("armed", "");
        self.intercept_git(&format!(
            r#"case "$*" in *"agent-rooms: land"*) if rm "$T/armed" 2>/dev/null; then {script}; fi;; esac"#
        ));
    }
}
