//! Tasks, approvals and stuck teams. The ordinary life of a task is in `cases.json`.

use agent_rooms_tests::*;

pub fn by(agent: &str, mut arguments: Value) -> Value {
    (arguments["agentName"], arguments["roomName"]) = (agent.into(), "r".into());
    arguments
}

pub fn planned(tasks: Value) -> (Data, Client) {
    let data = Data::with_room();
    let mut server = data.server();
    server.call("add_tasks", by("lead", json!({ "tasks": tasks })));
    (data, server)
}

pub fn take(server: &mut Client, agent: &str) -> Value {
    server.call("take_task", by(agent, json!({ "timeout": 0 })))
}

pub fn set(server: &mut Client, agent: &str, id: &str, state: &str) -> Outcome {
    server.try_call("update_task", by(agent, json!({ "id": id, "state": state })))
}

fn begin_taking(server: &mut Client, agent: &str) -> u64 {
    let id = server.begin("take_task", by(agent, json!({ "timeout": 300 })));
    eventually("it waits", || server.user(agent)["waiting"] == true);
    id
}

#[test]
fn a_change_reaches_only_those_whom_it_concerns() {
    let (data, mut server) = planned(json!([{ "id": "A", "text": "a", "for": "ann", "reviewer": "rev" }]));
    let bystander = server.begin_waiting("bystander");
    assert_eq!(server.unread("ann"), ["added A @ann"]);
    assert_eq!(take(&mut server, "ann")["task"], take(&mut server, "ann")["task"]);
    set(&mut server, "ann", "A", "done").unwrap();
    assert_eq!(server.unread("rev"), ["handed in A @rev"]);
    server.call("update_task", by("rev", json!({ "id": "A", "state": "working", "note": "add a test" })));
    assert_eq!(server.unread("ann"), ["sent back A: add a test @ann"]);
    assert_eq!(take(&mut server, "ann")["notes"][0]["note"], "add a test");
    assert!(server.unread("lead").is_empty());
    ["ann", "ann", "rev", "rev"].into_iter().for_each(|agent| drop(set(&mut server, agent, "A", "done").unwrap()));
    assert_eq!(server.unread("lead"), ["approved A @ann @lead"]);
    assert!(server.is_pending(bystander));
    assert_contains(data.cli(&["read", "r"]), &["ann: took A"]);
}

#[test]
fn a_waiting_worker_returns_for_a_task_for_mail_and_at_the_end() {
    let (data, mut server) = planned(json!([{ "id": "A", "text": "a" }, { "id": "B", "text": "b", "needs": ["A"] }]));
    let mut other = data.server();
    take(&mut server, "ann");
    let wait = begin_taking(&mut other, "bob");
    server.send("lead", "@bob a word");
    assert_eq!(other.finish(wait), json!({ "unread": 1 }));
    other.unread("bob");
    let wait = begin_taking(&mut other, "bob");
    set(&mut server, "ann", "A", "failed").unwrap();
    assert_contains(other.finish(wait)["warning"].as_str().unwrap(), &["B behind A (failed)"]);
    assert_contains(data.cli(&["board", "r"]), &["Failed: a", "Blocked behind A"]);
    assert_contains(data.cli(&["task", "reopen", "r", "A"]), &["A: ready"]);
    take(&mut server, "cy");
    let wait = begin_taking(&mut other, "bob");
    set(&mut server, "cy", "A", "done").unwrap();
    assert_eq!(other.finish(wait)["task"]["id"], "B");
    let wait = begin_taking(&mut server, "cy");
    set(&mut other, "bob", "B", "done").unwrap();
    assert_eq!(server.finish(wait), json!({ "finished": true }));
}

#[test]
fn a_task_goes_on_with_its_notes_when_its_holder_is_gone() {
    let (data, mut server) =
        planned(json!([{ "id": "A", "text": "a", "paths": ["src"] }, { "id": "B", "text": "b", "paths": ["src/b"] }]));
    take(&mut server, "ann");
    server.call("update_task", by("ann", json!({ "id": "A", "note": "half done" })));
    assert_eq!(pluck(&server.user("ann")["claims"], "key"), json!(["src"]));
    let wait = begin_taking(&mut server, "bob");
    data.cli(&["kick", "r", "ann"]);
    let taken = server.finish(wait);
    assert_eq!((&taken["handedOverFrom"], &taken["notes"][0]["note"]), (&json!("ann"), &json!("half done")));
    assert_contains(set(&mut server, "ann", "A", "done").unwrap_err(), &["FORBIDDEN", "bob"]);

    server.call("clear_room_messages", json!({ "roomName": "r", "confirm": true }));
    assert_eq!(server.call("get_message_count", json!({ "roomName": "r" }))["count"], 0);
    assert_contains(data.cli(&["task", "show", "r", "A"]), &["A (working): a", "Held by: bob", "half done"]);
    assert_eq!(server.call("catch_up", by("bob", json!({})))["rooms"][0]["tasks"][0]["id"], "A");
    data.cli(&["task", "update", "r", "A", "--for", "cy"]);
    assert_eq!(server.unread("bob"), ["reassigned A @bob @cy"]);
    assert_contains(data.cli(&["task", "list", "r"]), &["for cy"]);
}

#[test]
fn a_refused_change_names_its_cause_and_stores_nothing() {
    let data = Data::with_room();
    let mut server = data.server();
    server.refusal("add_tasks", by("lead", json!({ "tasks": [{ "id": "A", "text": "a", "needs": ["A"] }] })));
    assert!(server.user("lead").is_null());
    let plan = by("lead", json!({ "tasks": [{ "id": "A", "text": "a" }, { "id": "B", "text": "b", "needs": ["A"] }] }));
    server.call("add_tasks", &plan);
    assert_eq!(server.call("add_tasks", &plan), json!({ "added": [], "ready": [] }));
    for (agent, change, cause) in [
        ("lead", json!({ "id": "A", "needs": ["B"] }), "cycle: A, B"),
        ("lead", json!({ "id": "A", "state": "done" }), "take it first"),
        ("lead", json!({ "id": "A", "state": "over" }), "one of blocked"),
        ("ann", json!({ "id": "A", "state": "cancelled" }), "FORBIDDEN: only lead"),
        ("ann", json!({ "id": "C", "note": "n" }), "TASK_NOT_FOUND"),
    ] {
        assert_contains(server.refusal("update_task", by(agent, change)), &[cause]);
    }
    assert!(data.stored().len() == 1 && server.user("ann").is_null());
}

#[test]
fn replies_stay_within_their_budgets_in_a_full_room() {
    let data = Data::with_room();
    let mut server = data.server();
    let add = |first: usize| {
        let tasks =
            Vec::from_iter((first..first + 200).map(|n| json!({ "id": format!("T{n}"), "text": "語".repeat(400) })));
        by("lead", json!({ "tasks": tasks }))
    };
    (0..50).for_each(|n| drop(server.call("add_tasks", add(n * 200))));
    assert_contains(server.refusal("add_tasks", add(10_000)), &["10000"]);
    let list = server.call("list_tasks", json!({ "roomName": "r" }));
    assert!(list.to_string().len() < 24_000 && list["hasMore"] == true && list["counts"]["ready"] == 10_000);
    assert_eq!(list["tasks"][0]["text"].as_str().unwrap().chars().count(), 100);
    (0..20).for_each(|n| drop(server.call("take_task", by("ann", json!({ "id": format!("T{n}") })))));
    assert!(server.call("catch_up", by("ann", json!({}))).to_string().len() < 6000);
    take(&mut server, "bob");
    let next = server.call("update_task", by("bob", json!({ "id": "T20", "state": "done", "next": true })));
    assert!(next["next"]["task"]["id"] == "T21" && next.to_string().len() - "語".len() * 400 < 400);
    assert!(server.ask("tools/list", "{}")["result"].to_string().len() < 12_000);
}

#[test]
fn an_approval_holds_for_exactly_the_bytes_judged() {
    let (data, mut server) = planned(json!([{ "id": "A", "text": "a", "reviewer": "rev" }]));
    let approved = |diff: &str, flags: &[&str]| run(data.command(&["approved", "r"]).args(flags), diff);
    let why_not = |diff, flags| {
        let output = approved(diff, flags);
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    };
    take(&mut server, "ann");
    server.call("update_task", by("ann", json!({ "id": "A", "state": "done", "attachment": "+ x\r\n" })));
    assert_contains(why_not("+ x\r\n", &[]), &["No approval"]);
    set(&mut server, "rev", "A", "done").unwrap();
    assert!(approved("+ x\r\n", &["--by", "rev"]).status.success());
    assert_contains(why_not("+ x\n", &[]), &["No approval", "#3 was judged, and differs only in line ends"]);
    assert_contains(why_not("+ x\r\n", &["--by", "cy"]), &["only by rev"]);
    server.call("send_message", by("cy", json!({ "message": "no", "replyTo": 3, "verdict": "reject" })));
    assert_contains(why_not("+ x\r\n", &[]), &["Rejected by cy"]);
    data.cli(&["--agent", "cy", "send", "r", "after all", "--reply-to", "3", "--verdict", "approve"]);
    assert!(approved("+ x\r\n", &[]).status.success());
}

#[test]
fn the_wait_that_closes_a_ring_returns_and_a_request_can_be_withdrawn() {
    let data = Data::with_room();
    let mut server = data.server();
    ["a", "b", "c"].into_iter().for_each(|name| drop(server.unread(name)));
    for (from, to) in [("a", "@b"), ("b", "@c"), ("c", "@a")] {
        server.call("send_message", by(from, json!({ "message": to, "expectsReply": true })));
    }
    let waits = [("a", 1), ("b", 2)].map(|(name, seq)| {
        let id = server.begin("wait_for_messages", by(name, json!({ "replyTo": seq, "timeout": 300 })));
        eventually("it waits", || server.user(name)["waiting"] == true);
        id
    });
    let closing = server.call("wait_for_messages", by("c", json!({ "replyTo": 3, "timeout": 300 })));
    assert_contains(closing["warning"].as_str().unwrap(), &["a awaits b, b awaits c, c awaits a", "#2"]);
    assert!(waits.into_iter().all(|wait| server.is_pending(wait)));

    let withdrawal = json!({ "message": "never mind", "replyTo": 3, "verdict": "withdraw" });
    assert_contains(server.refusal("send_message", by("a", withdrawal.clone())), &["FORBIDDEN"]);
    server.call("send_message", by("c", withdrawal));
    assert_eq!(server.call("catch_up", by("a", json!({})))["rooms"][0]["requestsToYou"], json!([]));
}

#[test]
fn no_wait_brings_back_a_member_that_was_removed() {
    let (data, mut server) = planned(json!([{ "id": "A", "text": "a", "paths": ["src"] }]));
    take(&mut server, "ann");
    for (tool, arguments) in [
        ("wait_for_messages", json!({ "timeout": 20, "mentionsOnly": true })),
        ("take_task", json!({ "timeout": 20 })),
        ("claim", json!({ "timeout": 20, "keys": ["src"] })),
    ] {
        let (agent, wait) = (tool, server.begin(tool, by(tool, arguments)));
        eventually("it joins", || !server.user(agent).is_null());
        data.cli(&["kick", "r", agent]);
        assert_contains(server.try_finish(wait).unwrap().unwrap_err(), &["AGENT_NOT_IN_ROOM"]);
    }
}

#[test]
fn a_claim_waits_for_its_keys_and_patterns_conflict_with_what_they_match() {
    let data = Data::with_room();
    let mut server = data.server();
    server.call("claim", by("a", json!({ "keys": ["src/le*.rs"] })));
    for (key, is_free) in
        [("src/lexer.rs", false), ("src/*r.?s", false), ("s*", false), ("src/*.md", true), ("src/p?.rs", true)]
    {
        assert_eq!(server.call("claim", by("b", json!({ "keys": [key] })))["granted"], is_free, "{key}");
    }
    let wait = server.begin("claim", by("c", json!({ "keys": ["src/lexer.rs"], "timeout": 300 })));
    assert!(server.is_pending(wait));
    server.call("release", by("a", json!({})));
    assert_eq!(server.finish(wait)["granted"], true);
}

#[test]
fn on_files_a_damaged_change_to_a_task_is_not_passed_over_in_silence() {
    let (data, mut server) = planned(json!([{ "id": "A", "text": "a" }]));
    take(&mut server, "ann");
    data.write("rooms/r/messages.jsonl", data.read("rooms/r/messages.jsonl").replace(r#""seq":2"#, r#""seq":2,,"#));
    let list = server.call("list_tasks", json!({ "roomName": "r" }));
    assert_eq!(list["tasks"][0]["state"], "ready");
    assert_contains(list["warning"].to_string(), &["line 2"]);
    assert_contains(data.cli(&["board"]), &["damaged", "line 2"]);
}
