//! What agents are told about tasks, so that they lose nothing and need no extra call.

use agent_rooms_tests::*;

use crate::tasks::{by, planned, set, take};

#[test]
fn a_note_reaches_the_holder_and_whom_it_mentions_but_not_in_a_pause() {
    let (data, mut server) = planned(json!([{ "id": "A", "text": "a" }]));
    take(&mut server, "ann");
    server.unread("bob");
    let note = |agent, text: &str| by(agent, json!({ "id": "A", "note": text }));
    server.call("update_task", note("ann", &format!("{} @bob is this yours?", "x".repeat(300))));
    assert_eq!(server.unread("bob").len(), 1);
    server.call("update_task", note("bob", "mind the cache"));
    assert_eq!(server.unread("ann"), ["noted on A: mind the cache @ann"]);

    data.cli(&["pause", "r"]);
    server.call("update_task", note("ann", "half done"));
    for (agent, text) in [("ann", "psst @bob"), ("bob", "psst")] {
        assert_contains(server.refusal("update_task", note(agent, text)), &["ROOM_PAUSED"]);
    }
    assert_contains(server.refusal("update_task", by("lead", json!({ "id": "A", "text": "psst" }))), &["ROOM_PAUSED"]);
}

#[test]
fn a_line_that_a_take_has_shown_is_not_also_unread() {
    let (_data, mut server) = planned(json!([{ "id": "A", "text": "a", "for": "ann", "reviewer": "rev" }]));
    assert!(take(&mut server, "ann")["unread"].is_null());
    set(&mut server, "ann", "A", "done").unwrap();
    assert!(take(&mut server, "rev")["unread"].is_null());
    server.send("lead", "@ann a word");
    server.call("update_task", by("rev", json!({ "id": "A", "state": "working", "note": "add a test" })));
    assert_eq!(take(&mut server, "ann")["unread"], 1);
    assert_eq!(server.unread("ann"), ["@ann a word"]);
}

#[test]
fn an_approval_reaches_the_holder_without_ending_its_wait_or_prolonging_its_turn() {
    let (data, mut server) =
        planned(json!([{ "id": "A", "text": "a", "reviewer": "rev" }, { "id": "B", "text": "b", "for": "bob" }]));
    take(&mut server, "ann");
    set(&mut server, "ann", "A", "done").unwrap();
    assert_contains(take(&mut server, "ann")["warning"].to_string(), &["A (rev is to review it)", "B (it is for bob)"]);
    set(&mut server, "rev", "A", "done").unwrap();
    assert_eq!(take(&mut server, "ann")["timedOut"], true);
    let stop = r#"{"session_id":"s","hook_event_name":"Stop"}"#;
    assert!(!stdout(&mut data.command(&["--agent", "ann", "hook", "claude"]), stop).contains("approved"));
    assert_eq!(server.unread("ann"), ["approved A @ann"]);
}

#[test]
fn a_holder_is_told_when_what_it_builds_on_is_reopened() {
    let (_data, mut server) = planned(json!([{ "id": "A", "text": "a" }, { "id": "B", "text": "b", "needs": ["A"] }]));
    take(&mut server, "ann");
    set(&mut server, "ann", "A", "done").unwrap();
    take(&mut server, "bob");
    set(&mut server, "lead", "A", "ready").unwrap();
    assert_eq!(server.unread("bob"), ["reopened A @bob"]);
}

#[test]
fn on_files_a_failure_to_take_the_next_task_is_reported_with_the_change() {
    let (data, mut server) =
        planned(json!([{ "id": "A", "text": "a" }, { "id": "B", "text": "b", "reviewer": "ann" }]));
    take(&mut server, "ann");
    take(&mut server, "bob");
    server.call("update_task", by("bob", json!({ "id": "B", "state": "done", "attachment": "+ x" })));
    // A directory in the place of the diff makes the review unreadable.
    for file in std::fs::read_dir(data.path("rooms/r/attachments")).unwrap() {
        let path = file.unwrap().path();
        std::fs::remove_file(&path).unwrap();
        std::fs::create_dir(&path).unwrap();
    }
    let reply = server.call("update_task", by("ann", json!({ "id": "A", "state": "done", "next": true })));
    assert!(reply["state"] == "done" && reply["nextError"].is_string(), "{reply}");
}

#[test]
fn a_field_under_another_name_is_refused_with_the_right_one() {
    let (data, mut server) = planned(json!([{ "id": "A", "text": "a" }]));
    take(&mut server, "ann");
    let lines = data.stored().len();
    for (field, right) in [
        ("dependsOn", "use needs"),
        ("blocked_by", "use needs"),
        ("assignee", "use for"),
        ("Paths", "use paths"),
        ("due", "id, text"),
    ] {
        let tasks = json!({ "tasks": [{ "id": "B", "text": "b", field: ["A"] }] });
        assert_contains(server.refusal("add_tasks", by("lead", tasks)), &[field, right]);
    }
    for (field, right) in
        [("status", "use state"), ("diff", "use attachment"), ("comment", "use note"), ("nxet", "use next")]
    {
        assert_contains(server.refusal("update_task", by("ann", json!({ "id": "A", field: "done" }))), &[field, right]);
    }
    let beside = json!({ "tasks": [{ "id": "B", "text": "b" }], "reviewer": "rev" });
    assert_contains(server.refusal("add_tasks", by("lead", beside)), &["reviewer in each of tasks"]);
    assert_eq!(data.stored().len(), lines);
    let filled_in = json!({ "id": "A", "state": "done", "wait_for_previous": true, "dependsOn": [], "timeout": 5, "paths": [], "attachmentSeq": 0 });
    assert_eq!(server.call("update_task", by("ann", filled_in))["state"], "done");
}
