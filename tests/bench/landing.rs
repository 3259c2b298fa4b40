//! What the merge queue adds to the check's own time, and how many runs of the check it saves.

use std::process::{Child, Stdio};

use agent_rooms_tests::*;

use crate::measure::*;
use crate::worktrees::make_large_project;

const ROUNDS: usize = 11;
/// The check takes no time, so all that is measured is ours.
const TEAM_FILE: &str = "room = 'r'\nbase = 'main'\nsetup = 'true'\ncheck = 'echo >>../../runs'\n";

pub fn costs(subject: &Subject, figures: &mut Figures) {
    if !subject.is_ours {
        return;
    }
    let data = subject.data();
    make_large_project(&data);
    data.write("project/agent-rooms.toml", TEAM_FILE);
    stdout(data.program("git").args(["-C", "project", "worktree", "add", "--detach", "../desk"]), "");
    let runs = || data.read("runs").lines().count();
    let mut observer = subject.start(&data);
    let mut wait_for = |id: &str| {
        let query = json!({ "roomName": "r", "id": id });
        eventually(id, || observer.call("list_tasks", query.clone())["tasks"][0]["landed"].is_string());
    };

    let mut queue = start_queue(&data);
    let times = Vec::from_iter((0..ROUNDS).map(|number| {
        let id = prepare(&data, number);
        let runs_before = runs();
        let ((), ms) = timed(|| {
            hand_in(&data, &id);
            wait_for(&id);
        });
        assert_eq!(runs(), runs_before + 1);
        ms
    }));
    queue.kill().and_then(|()| queue.wait()).unwrap();
    let name = "From a hand-in to `done`, among 20,000 files";
    figures.add(format!("{name}, ms"), middle(times.clone()));
    figures.add(format!("{name}, slowest ms"), times.into_iter().fold(0.0, f64::max));

    let runs_before = runs();
    let ids =
        Vec::from_iter((ROUNDS..ROUNDS + 8).map(|number| prepare(&data, number)).inspect(|id| hand_in(&data, id)));
    let mut queue = start_queue(&data);
    ids.iter().for_each(|id| wait_for(id));
    queue.kill().and_then(|()| queue.wait()).unwrap();
    figures.add("Runs of the check for eight waiting hand-ins", (runs() - runs_before) as f64);
}

/// Returns once the team's branch exists.
fn start_queue(data: &Data) -> Child {
    let mut command = data.command(&["team", "run", "--stay"]);
    let queue = command.current_dir(data.path("project")).stdout(Stdio::null()).spawn().unwrap();
    eventually("the queue is up", || data.path("project/.git/refs/heads/team/r").exists());
    queue
}

/// Has an agent take a new task, and commit a change to ten files. Gives the task's id, which is also the agent's name.
fn prepare(data: &Data, number: usize) -> String {
    let id = format!("t{number}");
    data.cli(&["task", "add", "r", &id, "Work"]);
    data.cli(&["--agent", &id, "task", "take", "r", &id]);
    let edit = format!("for n in 0 1 2 3 4 5 6 7 8 9; do echo {id} >>$n/$n/{number}.txt; done");
    stdout(data.program("sh").args(["-ec", &format!("cd desk; git checkout main~0; {edit}; git commit -am {id}")]), "");
    id
}

fn hand_in(data: &Data, id: &str) {
    let mut command = data.command(&["--agent", id, "task", "done", "r", id, "--commit", "HEAD"]);
    stdout(command.current_dir(data.path("desk")), "");
}
