//! The team's git repository, and what must be true of its branch.

use std::path::PathBuf;
use std::process::Command;

use agent_rooms_tests::*;

pub const ROOM: &str = "team";
const BRANCH: &str = "team/team";
/// The person's checkout, the queue's, and one for each agent.
pub const MOST_WORKTREES: usize = 6;

const TEAM: &str = r#"
room = "team"
base = "main"
check = "sh check.sh"

[agents]
lead = { client = "claude", role = "lead" }
ann = { client = "claude" }
bob = { client = "claude" }
rev = { client = "claude", role = "reviewer" }
"#;

/// It starts no program whose death could make it pass.
const CHECK: &str = r#"
for file in work/*; do
  read -r content <"$file" && [ "$content" = done ] || { echo "$file is not done"; exit 1; }
done
"#;

pub struct Project<'a> {
    pub data: &'a Data,
}

impl<'a> Project<'a> {
    pub fn create(data: &'a Data) -> Self {
        data.write("home/.gitconfig", "[user]\nname = Pat\nemail = pat@example.com\n");
        data.write("code/project/agent-rooms.toml", TEAM);
        data.write("code/project/check.sh", CHECK);
        data.write("code/project/work/start", "done\n");
        std::fs::create_dir(data.path("bin")).unwrap();
        symlink(repository().join("tests/soak/client.sh"), data.path("bin/claude"));
        symlink(binary(), data.path("bin/agent-rooms"));
        data.cli(&["create", ROOM]);

        let project = Self { data };
        for arguments in ["init -q -b main", "add .", "commit -qm Start"] {
            project.git(arguments);
        }
        project
    }

    /// The directory that holds the checkout and the worktrees. Only the team's processes work in it.
    pub fn dir(&self) -> PathBuf {
        self.data.path("code")
    }

    /// A command in the checkout, which finds no real client and none of the user's settings for git.
    pub fn command(&self, program: &str) -> Command {
        let mut command = self.data.program(program);
        let dirs = [self.data.path("bin"), "/usr/bin".into(), "/bin".into()];
        command.env("PATH", std::env::join_paths(dirs).unwrap()).env("HOME", self.data.path("home"));
        command.env("GIT_CONFIG_NOSYSTEM", "1").env_remove("XDG_CONFIG_HOME");
        command.current_dir(self.data.path("code/project"));
        command
    }

    #[track_caller]
    fn git(&self, arguments: &str) -> String {
        stdout(self.command("git").args(arguments.split(' ')), "")
    }

    /// It asks no git, which could trip over a worktree that is half made.
    pub fn worktrees(&self) -> usize {
        1 + std::fs::read_dir(self.data.path("code/project/.git/worktrees")).map_or(0, Iterator::count)
    }

    /// Asserts that exactly these tasks are on the team's branch, each once, and that it has always passed its check.
    pub fn assert_has_landed(&self, mut done: Vec<String>) {
        let trailers = self.git(&format!("log --first-parent --format=%(trailers:key=Task,valueonly) {BRANCH}"));
        let mut landed = Vec::from_iter(trailers.split_whitespace());
        landed.sort_unstable();
        done.sort_unstable();
        assert_eq!(landed, done, "the landings differ from the tasks that are done");

        let changes = self.git(&format!("log --first-parent --patch --format= {BRANCH} -- work"));
        let added = changes.lines().filter(|line| line.starts_with('+') && !line.starts_with("+++"));
        assert_eq!(Vec::from_iter(added), vec!["+done"; done.len() + 1], "the branch has had other work than this");

        assert_eq!(self.git("status --porcelain"), "", "the person's checkout was touched");
        self.git(&format!("merge -q --ff-only {BRANCH}"));
        stdout(self.command("sh").arg("check.sh"), "");
        for id in done {
            assert_eq!(self.data.read(&format!("code/project/work/{id}")), "done\n");
        }
        self.git("fsck --no-dangling");
    }
}
