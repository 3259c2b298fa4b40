//! What it costs to move a warm worktree to the next task, against `git checkout` in the same worktree.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use agent_rooms_tests::*;

use crate::measure::*;

const FOLDERS: usize = 1000;
const FILES_PER_FOLDER: usize = 20;
const ROUNDS: usize = 11;

/// It changes ten files, and hands in the task whose branch it is on.
const SCRIPT: &str = r#"
id=$(git branch --show-current | sed 's|.*/||')
for n in 0 1 2 3 4 5 6 7 8 9; do echo "$id" >>"$n/$n/$n.txt"; done
agent-rooms task done r "$id" --note "Do $id" >&2
"#;

/// Makes a repository of 20,000 files in `project`.
pub fn make_large_project(data: &Data) {
    let sh = |script: &str| stdout(data.program("sh").args(["-ec", script]), "");
    for folder in 0..FOLDERS {
        for file in 0..FILES_PER_FOLDER {
            data.write(&format!("project/{}/{folder}/{file}.txt", folder % 25), format!("{folder} {file}\n"));
        }
    }
    sh(
        "cd project; git init -q -b main; git config user.name t; git config user.email t@example.com; git config gc.auto 0",
    );
    sh("cd project; git add .; git commit -qm Start");
}

pub fn moves(subject: &Subject, figures: &mut Figures) {
    if !subject.is_ours {
        return;
    }
    let data = subject.data();
    make_large_project(&data);
    data.write("bin/script", SCRIPT);
    stdout(data.program("install").arg(repository().join("tests/clients/stand_in_claude.sh")).arg("bin/claude"), "");

    let dirs = [data.path("bin"), binary().parent().unwrap().into(), "/usr/bin".into(), "/bin".into()];
    let mut run = data.command(&["run", "claude", "--agent", "ann", "--room", "r", "--worktree"]);
    run.env("PATH", std::env::join_paths(dirs).unwrap()).current_dir(data.path("project"));
    let mut run = run.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(run.stdout.take().unwrap()).lines();
    let mut until = |text: &str| assert!(lines.any(|line| line.unwrap().contains(text)), "run never said {text:?}");
    let git = |words: &[&str]| stdout(data.program("git").args(["-C", "project.worktrees/ann"]).args(words), "");
    let mut planner = subject.member(&data, "lead");
    until("runs in");

    let rounds = Vec::from_iter((0..ROUNDS).map(|round| {
        let ids = ["a", "b"].map(|letter| format!("{letter}{round}"));
        // The first needs an earlier task, so that files change on the way to it too.
        let needs = Vec::from_iter((round > 0).then_some("b0"));
        let tasks = json!([{ "id": ids[0], "text": "Work", "needs": needs }, { "id": ids[1], "text": "Work" }]);
        planner.call("add_tasks", json!({ "agentName": "lead", "roomName": "r", "tasks": tasks }));
        let after_rest_ms = timed(|| until("starts turn")).1;
        until("has committed");
        let after_task_ms = timed(|| until("starts turn")).1;
        until("has committed");
        eventually("it rests", || data.read("project/.git/worktrees/ann/HEAD").contains("agent/ann"));

        let branches = [format!("task/r/{}", ids[0]), format!("task/r/{}", ids[1]), "agent/ann".into()];
        let checkout_ms = middle(branches.map(|branch| timed(|| git(&["checkout", &branch])).1).into());
        assert_eq!(git(&["diff", "--name-only", "HEAD", &format!("task/r/{}", ids[1])]).lines().count(), 10);
        [after_task_ms, after_rest_ms, checkout_ms]
    }));
    run.kill().and_then(|()| run.wait()).unwrap();

    let names = ["From a hand-in to the next task's turn", "From a new task to its turn, after a rest", "git checkout"];
    figures.add_turns(names.map(|name| format!("{name}, among 20,000 files")), &rounds);
    for (at, name) in names[..2].iter().enumerate() {
        figures.add(format!("{name}, in checkouts"), middle(rounds.iter().map(|round| round[at] / round[2]).collect()));
    }
}
