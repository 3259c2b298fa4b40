//! What a new process pays for a plan's past: many ended tasks, or few tasks that have changed often.

use agent_rooms_tests::postgres::Cluster;
use agent_rooms_tests::*;

use crate::measure::*;

const CHANGES: [usize; 3] = [100, 10_000, 100_000];
const OPEN_TASKS: usize = 50;
/// A room holds no more.
const MAX_TASKS: usize = 10_000;
const TURNS: usize = 11;

/// Room `r` with this many noted changes. They are spread over the ended tasks, or over the open ones if there are no
/// others. `w` and `other` have been members from the start.
fn with_past(subject: &Subject, ended: usize, changes: usize) -> Data {
    let data = Data::on_files();
    data.cli(&["create", "r"]);
    for agent in ["w", "other"] {
        subject.member(&data, agent).hang_up();
    }
    let mut sets = Vec::new();
    for batch in Vec::from_iter(0..ended + OPEN_TASKS).chunks(100) {
        let task =
            |n| json!({ "number": n, "author": "lead", "text": "do it ".repeat(30), "paths": [format!("src/{n}.rs")] });
        sets.push(Value::from_iter(batch.iter().map(|n| (format!("task/t{n}"), task(n)))));
    }
    for change in 0..changes {
        let (n, state) = if ended > 0 { (change % ended, "done") } else { (change % OPEN_TASKS, "ready") };
        sets.push(json!({
            format!("task/t{n}/state"): { "state": state },
            format!("task/t{n}/note/{}", sets.len() + 1): { "agentName": "old", "text": "n".repeat(200) },
        }));
    }
    let line = |(sets, seq): (Value, u64)| {
        let line = json!({
            "id": format!("id-{seq}"), "agentName": "lead", "message": "changed", "timestamp": "2024-01-01T10:00:00.000Z",
            "mentions": [], "seq": seq, "quiet": true, "sets": sets,
        });
        format!("{line}\n")
    };
    data.append(String::from_iter(sets.into_iter().zip(1..).map(line)));
    data
}

fn measure(subject: &Subject, data: &Data, label: &str, figures: &mut Figures) {
    let worker = json!({ "agentName": "w", "roomName": "r" });
    // Nothing has read these lines yet, whereas agents leave checkpoints as they work.
    figures.add(format!("{label}: the first reader, ms"), timed(|| data.cli(&["task", "list", "r"])).1);
    let mut holder = subject.start(data);
    let task = holder.call("take_task", &worker)["task"].take();
    let (id, path) = (task["id"].as_str().unwrap(), task["paths"][0].as_str().unwrap());

    data.write(".git/HEAD", "");
    let hook = |agent, event: Value| {
        stdout(&mut data.command(&["--agent", agent, "hook", "claude", "--guard"]), event.to_string())
    };
    let guard = || {
        let input = json!({ "file_path": data.path(path) });
        let event = json!({ "hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Edit", "cwd": data.dir(), "tool_input": input });
        assert_contains(hook("other", event), &["deny"]);
    };
    let start = || {
        let event = json!({ "hook_event_name": "SessionStart", "session_id": "t", "source": "compact" });
        assert_contains(hook("w", event), &[id]);
    };
    let turn = |turn| {
        let mut fresh = subject.start(data);
        let note = json!({ "agentName": "w", "roomName": "r", "id": id, "note": format!("Turn {turn}") });
        [
            timed(guard).1,
            timed(|| assert_contains(data.cli(&["board", "r"]), &[id])).1,
            timed(start).1,
            timed(|| assert_eq!(fresh.call("take_task", &worker)["task"]["id"], id)).1,
            timed(|| assert_eq!(fresh.call("update_task", note)["state"], "working")).1,
        ]
    };
    let names = ["the guard's hook", "board", "a client's start", "first take_task", "first update_task"];
    figures.add_turns(names.map(|name| format!("{label}: {name}")), &Vec::from_iter((0..TURNS).map(turn)));
}

fn for_each_past(subject: &Subject, mut work: impl FnMut(Data, String)) {
    for changes in CHANGES.into_iter().filter(|_| subject.is_ours) {
        for ended in [(changes / 10).min(MAX_TASKS - OPEN_TASKS), 0] {
            work(with_past(subject, ended, changes), format!("{changes} changes, {ended} ended tasks"));
        }
    }
}

pub fn on_files(subject: &Subject, figures: &mut Figures) {
    for_each_past(subject, |data, label| measure(subject, &data, &label, figures));
}

pub fn on_postgres(subject: &Subject, figures: &mut Figures) {
    let cluster = Cluster::start("");
    for_each_past(subject, |files, label| {
        let url = cluster.url(&cluster.database());
        files.cli(&["copy", "--to", &url]);
        measure(subject, &Data::at(url), &format!("PostgreSQL, {label}"), figures);
    });
}
