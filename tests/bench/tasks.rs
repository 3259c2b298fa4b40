//! What taking and updating a task costs, against a send.

use std::time::Duration;

use agent_rooms_tests::*;

use crate::measure::*;

fn add(server: &mut Client, ids: std::ops::Range<usize>) -> u64 {
    let task = |n| json!({ "id": format!("T{n}"), "text": "Rename the lexer's entry point", "paths": [format!("src/{n}.rs")] });
    server.begin("add_tasks", json!({ "agentName": "lead", "roomName": "r", "tasks": Vec::from_iter(ids.map(task)) }))
}

pub fn costs(subject: &Subject, figures: &mut Figures) {
    if !subject.is_ours {
        return;
    }
    let worker = json!({ "agentName": "w", "roomName": "r" });
    for size in [10, 10_000] {
        let data = subject.data();
        let mut server = subject.member(&data, "w");
        for first in (0..size).step_by(200) {
            let added = add(&mut server, first..size.min(first + 200));
            server.finish(added);
        }
        // The three calls take turns, so that a change in the machine's speed affects them alike.
        let rounds = (0..500).map(|_| {
            let (taken, take_ms) = timed(|| server.call("take_task", &worker));
            let set = |agent, state| json!({ "agentName": agent, "roomName": "r", "id": taken["task"]["id"], "state": state });
            let update_ms = timed(|| assert_eq!(server.call("update_task", set("w", "done"))["state"], "done")).1;
            // A person reopens it, since it would get stuck if an agent did so again and again.
            data.cli(&["task", "reopen", "r", taken["task"]["id"].as_str().unwrap()]);
            // This takes in that line, which a worker would not otherwise have to pay for here.
            server.call("update_task", set("lead", "ready"));
            [take_ms, update_ms, timed(|| server.send("w", "m")).1]
        });
        let rounds = Vec::from_iter(rounds);
        let [take, update, send] = [0, 1, 2].map(|at| middle(rounds.iter().map(|round| round[at]).collect()));
        figures.add(format!("take_task among {size}, in sends"), take / send);
        figures.add(format!("update_task among {size}, in sends"), update / send);
        let first_ms = median(5, || {
            let mut fresh = subject.start(&data);
            timed(|| fresh.call("take_task", &worker)).1
        });
        figures.add(format!("take_task among {size}, first of a new process, ms"), first_ms);
    }

    let data = subject.data();
    let (mut lead, mut server) = (subject.member(&data, "lead"), subject.member(&data, "w"));
    let mut woken_ms = |tool, cause: &mut dyn FnMut(&mut Client) -> u64, field| {
        let wait = server.begin(tool, &worker);
        eventually("the worker waits", || lead.user("w")["waiting"] == true);
        // The rest is part of what is measured: the wake of a process that has gone idle.
        std::thread::sleep(Duration::from_millis(100));
        let ((caused, result), ms) = timed(|| (cause(&mut lead), server.finish(wait)));
        assert!(lead.finish(caused).is_object() && !result[field].is_null());
        if let Some(id) = result["task"]["id"].as_str() {
            server.call("update_task", json!({ "agentName": "w", "roomName": "r", "id": id, "state": "done" }));
        }
        ms
    };
    // Nobody takes this task, so `take_task` waits instead of reporting that all tasks are finished.
    data.cli(&["task", "add", "r", "last", "Stays", "--for", "nobody"]);
    let draft = json!({ "agentName": "lead", "roomName": "r", "message": "m" });
    let ratios = (0..31).map(|n| {
        woken_ms("take_task", &mut |lead| add(lead, n..n + 1), "task")
            / woken_ms("wait_for_messages", &mut |lead| lead.begin("send_message", &draft), "messages")
    });
    figures.add("A ready task wakes a worker, in wakes by a message", middle(ratios.collect()));
}
