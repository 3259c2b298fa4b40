//! What a team under `run` costs in calls of our tools, and in bytes that its models must read or write.

use std::fs;

use agent_rooms_tests::*;

use super::played::{Played, Turn};
use crate::worktrees::project::Project;

const MAX_TOOL_LIST_BYTES: usize = 4500;

#[derive(Debug, Default)]
struct Cost {
    calls: usize,
    /// Of their arguments and results.
    call_bytes: usize,
    prompt_bytes: usize,
}

impl Cost {
    /// Plays a whole turn, which has one call.
    fn play(&mut self, turn: Turn, update: Value) -> Value {
        let mut server = turn.server();
        let result = server.call("update_task", &update);
        self.calls += 1;
        self.call_bytes += update.to_string().len() + server.result_bytes;
        self.prompt_bytes += turn.prompt.len();
        turn.end();
        result
    }
}

#[test]
fn a_worker_s_tool_list_is_short() {
    let data = Data::with_room();
    let mut ann = Played::start(&data, "ann", &["Go."]);
    let bytes = ann.next_turn().server().ask("tools/list", "{}")["result"].to_string().len();
    println!("{bytes} bytes");
    assert!(bytes < MAX_TOOL_LIST_BYTES, "{bytes} bytes");
}

#[test]
fn a_task_costs_one_call_and_so_does_its_review() {
    let project = Project::new();
    let data = &project.data;
    let mut ann = Played::start_in_worktree(&project, "ann", &[]);
    let mut rev = Played::start_in_worktree(&project, "rev", &["--only-reviews"]);

    let mut cost = Cost::default();
    let mut diff_sizes = Vec::new();
    // The last diff is just short of 8,000 bytes.
    for (id, lines) in [("A", 10), ("B", 10), ("C", 10), ("D", 156)] {
        let file = format!("{id}.txt");
        data.cli(&["task", "add", "r", id, &format!("Write {file}"), "--path", &file, "--reviewer", "rev"]);
        let turn = ann.next_turn();
        let task = turn.briefing()["task"].take();
        let content = "one line of a new file, of fifty bytes in a diff\n".repeat(lines);
        fs::write(format!("{}/{}", turn.dir, task["paths"][0].as_str().unwrap()), &content).unwrap();
        cost.play(turn, json!({ "id": task["id"], "state": "done", "note": format!("Add {file}") }));

        let turn = rev.next_turn();
        let briefing = turn.briefing();
        let diff = briefing["diff"].as_str().unwrap();
        assert_eq!(diff.matches("+one line").count(), lines);
        assert_eq!(fs::read_to_string(format!("{}/{file}", turn.dir)).unwrap(), content);
        diff_sizes.push(diff.len());
        assert_eq!(cost.play(turn, json!({ "id": briefing["task"]["id"], "state": "done" }))["state"], "done");
    }
    rev.agent.says("ends turn 4");
    let diff_bytes: usize = diff_sizes.iter().sum();
    println!("{cost:?}, with diffs of {diff_sizes:?} bytes in the prompts");
    assert_eq!((cost.calls, ann.agent.turns(), rev.agent.turns()), (8, 4, 4));
    assert_contains(data.cli(&["log", "ann"]), &["ann has committed D as"]);
    assert!(diff_sizes[3] > 7900);
    assert!(cost.call_bytes < 1000 && cost.prompt_bytes - diff_bytes < 12_000, "{cost:?}");
}
