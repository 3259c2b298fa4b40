//! `run` is killed at its git commands, and started again.

use super::project::Project;

/// One test has a kill at one git command in this many. With 1 it tries them all, which takes minutes.
const STRIDE_VARIABLE: &str = "TEST_KILL_STRIDE";
const USUAL_STRIDE: usize = 29;

/// Takes git's place, for `run` alone. It counts the commands. If the script `$T/is-fatal` says so, it
/// leaves a lock, as a git that dies would, and kills `run`.
const GIT: &str = r#"
echo >>"$T/commands"
if . "$T/is-fatal"; then
  until [ -s "$T/pid" ]; do sleep 0.01; done
  for dir in "$T"/project/.git/worktrees/ann*; do [ -d "$dir" ] && touch "$dir/index.lock"; done
  kill -9 "$(cat "$T/pid")"
  exit 137
fi
PATH=${PATH#*:} exec git "$@"
"#;

/// True of a command that has not been fatal since the last turn began.
const IS_NEW: &str = r#"
step="$(ls "$T/ann" | grep -c ^prompt) $(echo "$*" | sed -E 's/[0-9a-f]{40}//g')"
! grep -qsxF -- "$step" "$T/fatal" && echo "$step" >>"$T/fatal"
"#;

/// `A` is left unfinished. `C` needs `B`, which conflicts with the user's commit.
const SCRIPT: &str = r#"
case $id in
  A) echo half >half.txt; agent-rooms task fail r A --note No >&2 ;;
  C) echo both >a.txt; finish ;;
esac
"#;

struct Night {
    project: Project,
    belongings: String,
}

impl Night {
    fn begin() -> Self {
        let project = Project::new();
        project.add_task("B", &[]);
        project.work("bob", 1, "echo bob >a.txt; finish");
        project.sh("echo pat >a.txt; git commit -qam Conflict");
        project.add_task("A", &[]);
        project.add_task("C", &["--needs", "B"]);
        project.install("ann/git", GIT);
        Self { belongings: project.belongings(), project }
    }

    /// Runs the agent until it ends, and gives whether it was killed.
    fn run(&self, is_fatal: &str) -> bool {
        let data = &self.project.data;
        data.write("is-fatal", is_fatal);
        data.write("pid", "");
        let mut ann = self.project.start("ann", SCRIPT, &["--until-done", "--setup", "echo made >made.txt"]);
        data.write("pid", ann.process.id().to_string());
        ann.status().is_none()
    }

    fn assert_nothing_lost_or_leaked(&self, kill: &str) {
        let project = &self.project;
        let context = format!("after {kill}:\n{}", project.data.read("ann/output"));
        assert_eq!(project.task("C")["state"], "done", "{context}");
        let found = project.sh(
            "git diff --name-only main refs/agent-rooms/unfinished/task/r/A; git diff --name-only main task/r/C
             git show task/r/C:a.txt; git log --format=%s main..task/r/C main..task/r/A
             cd ../project.worktrees/ann; git branch --show-current; git diff --name-only main; ls",
        );
        assert_eq!(found, "half.txt\na.txt\nboth\nDo C\nDo B\nagent/ann\na.txt\nmade.txt", "{context}");
        assert_eq!(project.belongings(), self.belongings, "{context}");
    }
}

#[test]
fn a_kill_at_each_git_command_one_after_another_loses_and_leaks_nothing() {
    let night = Night::begin();
    let kills = std::iter::repeat_with(|| night.run(IS_NEW)).take_while(|was_killed| *was_killed).count();
    assert!(kills >= 40, "there were only {kills} kills");
    night.assert_nothing_lost_or_leaked(&format!("{kills} kills"));
}

#[test]
fn a_single_kill_loses_and_leaks_nothing() {
    let stride = std::env::var(STRIDE_VARIABLE).map_or(USUAL_STRIDE, |stride| stride.parse().unwrap());
    for command in (stride..).step_by(stride) {
        let night = Night::begin();
        if !night.run(&format!(r#"[ "$(wc -l <"$T/commands")" -ge {command} ]"#)) {
            assert!(command > stride, "it was never killed");
            break;
        }
        night.run("false");
        night.assert_nothing_lost_or_leaked(&format!("a kill at command {command}"));
    }
}
