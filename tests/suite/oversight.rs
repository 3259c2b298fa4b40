//! What a person can do to watch and steer a room.

use agent_rooms_tests::*;

use crate::tasks::{by, planned, take};

fn say(server: &mut Client, agent: &str, arguments: Value) -> Outcome {
    server.try_call("send_message", by(agent, arguments))
}

fn before_tool(data: &Data, flags: &[&str], tool: &str, input: Value) -> String {
    let event = json!({ "session_id": "s", "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input });
    stdout(data.command(&["--agent", "ann", "hook"]).args(flags), event.to_string())
}

#[test]
fn only_a_person_is_marked_as_one() {
    let data = Data::with_room();
    let (mut server, http) = (data.server(), Http::start(&data, &[]));
    say(&mut server, "a", json!({ "message": "m", "person": true })).unwrap();
    data.cli(&["send", "r", "from a script"]);
    data.cli(&["send", "r", "@bob stop", "--person"]);
    let page = http.page.split('=').next_back().unwrap().to_owned();
    for token in [data.cli(&["token", "add", "b"]), data.cli(&["token", "add", "p", "--person"]), page] {
        http.begin(&token, None, "send_message", json!({ "roomName": "r", "message": "m" })).result();
    }
    let all = server.call("get_messages", json!({ "roomName": "r", "after": 0 }));
    assert_eq!(pluck(&all["messages"], "person"), json!([null, null, true, null, true, true]));
    server.call("enter_room", by("bob", json!({})));
    let event = r#"{"session_id":"s","hook_event_name":"Stop"}"#;
    assert_contains(stdout(&mut data.command(&["--agent", "bob", "hook", "claude"]), event), &["from a person"]);
}

#[test]
fn a_pause_stops_agents_until_it_ends() {
    let (data, mut server) = planned(json!([{ "id": "A", "text": "a" }, { "id": "B", "text": "b" }]));
    take(&mut server, "ann");
    assert_eq!(before_tool(&data, &["claude"], "Bash", json!({})), "");
    data.cli(&["pause", "r", "--note", "wrong branch"]);
    data.cli(&["clear", "r", "--confirm"]);
    let all = by(
        "ann",
        json!({ "message": "m", "messages": [{ "message": "m" }], "keys": ["k"], "tasks": [{ "id": "C", "text": "c" }] }),
    );
    for tool in ["send_message", "send_messages", "claim", "add_tasks"] {
        assert_contains(server.refusal(tool, &all), &["ROOM_PAUSED", "wrong branch"]);
    }
    assert!(take(&mut server, "bob")["task"].is_null());
    assert_contains(before_tool(&data, &["claude"], "Bash", json!({})), &["deny", "wrong branch"]);
    assert_eq!(before_tool(&data, &["claude"], "mcp__agent-rooms__wait_for_messages", json!({})), "");
    let start = r#"{"session_id":"s","hook_event_name":"SessionStart","source":"compact"}"#;
    assert_contains(
        stdout(&mut data.command(&["--agent", "ann", "hook", "claude"]), start),
        &["wrong branch", "heldBy"],
    );

    data.cli(&["send", "r", "why?", "--person"]);
    say(&mut server, "ann", json!({ "message": "because", "replyTo": 4 })).unwrap();
    server.call("update_task", by("ann", json!({ "id": "A", "note": "so far" })));
    server.unread("bob");
    let wait = server.begin_waiting("bob");
    data.cli(&["resume", "r"]);
    assert_eq!(texts(&server.finish(wait)), ["resumed the room @all"]);
    assert_eq!(take(&mut server, "bob")["task"]["id"], "B");
}

#[test]
fn talk_without_progress_pauses_a_room() {
    let (data, mut server) = planned(json!([{ "id": "A", "text": "a" }]));
    let sent =
        |server: &mut Client, count| (0..count).filter(|_| say(server, "a", json!({ "message": "m" })).is_ok()).count();
    data.cli(&["pause", "r", "--after", "3"]);
    assert_eq!(sent(&mut server, 2), 2);
    take(&mut server, "a");
    assert_eq!(sent(&mut server, 5), 3);
    assert_contains(data.cli(&["board"]), &["3 messages in a row"]);
    data.cli(&["resume", "r"]);
    assert_eq!(sent(&mut server, 5), 3);
    data.cli(&["pause", "r", "--after", "0"]);
    data.cli(&["resume", "r"]);
    assert_eq!(sent(&mut server, 5), 5);
}

#[test]
fn a_guard_refuses_edits_to_what_another_holds() {
    let (data, mut server) = planned(json!([{ "id": "A", "text": "a", "paths": ["src/"] }]));
    take(&mut server, "bob");
    server.call("claim", by("ann", json!({ "keys": ["docs"] })));
    data.write(".git/HEAD", "");
    let write = |flags, path: &str| before_tool(&data, flags, "Write", json!({ "file_path": data.path(path) }));
    assert_contains(write(&["claude", "--guard"], "docs/../src/new.rs"), &["deny", "bob"]);
    assert_eq!(write(&["claude", "--guard"], "docs/a.md") + &write(&["claude"], "src/new.rs"), "");
    let patch = json!({ "command": "*** Begin Patch\n*** Update File: docs/a\n*** Move to: src/a\n*** End Patch" });
    assert_contains(before_tool(&data, &["codex", "--guard"], "apply_patch", patch), &["deny", "bob"]);

    // Codex's sandbox can leave an empty `.git` in a folder that it may write to. Git takes that for no repository.
    std::fs::create_dir_all(data.path("src/.git")).unwrap();
    let edit = json!({
        "hook_event_name": "PreToolUse", "session_id": "s", "cwd": data.path("src"),
        "tool_name": "Write", "tool_input": { "file_path": "new.rs" },
    });
    let mut hook = data.command(&["--agent", "ann", "hook", "claude", "--guard"]);
    assert_contains(stdout(&mut hook, edit.to_string()), &["deny", "bob"]);

    data.cli(&["setup", "claude", "--guard"]);
    assert_eq!(data.read(".claude/settings.json").matches("hook claude --guard").count(), 1);
    assert!(!data.cli(&["doctor"]).contains("newer hooks"));
    data.cli(&["setup", "claude", "--remove"]);
    assert!(!data.path(".claude/settings.json").exists());
}

#[test]
fn a_redaction_leaves_no_trace_and_moves_nothing_else() {
    let (data, mut server) = planned(json!([{ "id": "A", "text": "hunter1" }]));
    let secret = json!({ "message": "hunter2 @hunter3", "metadata": { "k": "hunter4" }, "attachment": "hunter5" });
    say(&mut server, "a", secret).unwrap();
    say(&mut server, "b", json!({ "message": "oops", "replyTo": 2, "attachment": "stays" })).unwrap();
    server.call("update_task", by("lead", json!({ "id": "A", "note": "hunter6" })));
    assert_eq!((server.unread("c").len(), server.unread("c").len()), (2, 0));
    ["2", "4", "1"].into_iter().for_each(|seq| drop(data.cli(&["redact", "r", seq])));
    assert!(!data.contents().contains("hunter") && data.contents().contains("stays"));
    assert_eq!(texts(&server.call("get_messages", json!({ "roomName": "r", "thread": 2 }))), ["oops", "[redacted]"]);
    assert_eq!(server.send("a", "next")["seq"], 5);
    assert_eq!(server.unread("c"), ["next"]);
    assert_eq!(take(&mut server, "c")["task"]["text"], "[redacted]");
}

#[test]
fn a_redacted_note_of_a_pause_is_in_no_later_line() {
    let data = Data::with_room();
    data.cli(&["pause", "r", "--note", "hunter2"]);
    data.cli(&["pause", "r", "--after", "5"]);
    assert_contains(say(&mut data.server(), "a", json!({ "message": "m" })).unwrap_err(), &["ROOM_PAUSED", "hunter2"]);
    data.cli(&["redact", "r", "1"]);
    assert!(!data.contents().contains("hunter2"));
    assert_contains(say(&mut data.server(), "a", json!({ "message": "m" })).unwrap_err(), &["ROOM_PAUSED"]);
}

#[test]
fn pruning_spares_tasks_pins_open_requests_and_later_mail() {
    let data = Data::with_room();
    let mut server = data.server();
    data.append(
        String::from_iter((1..=4).map(|n| line(n, &format!("old {n}"))))
            .replace(r#""old 3""#, r#""@b old 3","expectsReply":true"#),
    );
    assert_eq!((server.unread("b").len(), server.unread("b").len()), (4, 0));
    data.cli(&["pin", "r", "2"]);
    data.cli(&["task", "add", "r", "A", "a"]);
    say(&mut server, "a", json!({ "message": "new", "attachment": "of the new" })).unwrap();
    assert_contains(
        refusal(&mut data.command(&["prune", "r", "--before", "2025-01-01"]), ""),
        &["CONFIRMATION_REQUIRED"],
    );
    assert_contains(data.cli(&["prune", "r", "--before", "2025-01-01", "--confirm"]), &["Dropped 2"]);
    let left = server.call("get_messages", json!({ "roomName": "r", "after": 0 }));
    assert_eq!(pluck(&left["messages"], "seq"), json!([2, 3, 5, 6, 7]));
    assert_eq!(server.unread("b"), ["new"]);

    data.cli(&["prune", "r", "--before", "2999-01-01", "--confirm"]);
    assert!(!data.contents().contains("of the new"));
    assert_eq!(server.call("enter_room", by("c", json!({})))["pinned"][0]["message"], "old 2");
    assert_eq!(server.call("catch_up", by("b", json!({})))["rooms"][0]["requestsToYou"][0]["seq"], 3);
    assert_eq!(server.send("a", "newer")["seq"], 9);
    assert_eq!(server.unread("b"), ["newer"]);
    assert_eq!(take(&mut server, "b")["task"]["id"], "A");
}

#[test]
fn a_deleted_room_stays_deleted() {
    let (data, mut server) = planned(json!([{ "id": "A", "text": "gone with it" }]));
    let wait = server.begin_waiting("a");
    refusal(&mut data.command(&["delete", "r"]), "");
    data.cli(&["delete", "r", "--confirm"]);
    assert_contains(server.try_finish(wait).unwrap().unwrap_err(), &["ROOM_NOT_FOUND"]);
    assert!(!data.path("rooms/r").exists() && !data.contents().contains("gone with it"));
    data.cli(&["create", "r"]);
    assert_eq!(server.call("list_tasks", json!({ "roomName": "r" }))["tasks"], json!([]));
}

#[test]
fn export_and_import_say_what_they_leave_out() {
    let ((from, _server), to) = (planned(json!([{ "id": "A", "text": "a" }])), Data::with_room());
    let export = run(&mut from.command(&["export", "r"]), "");
    let import = run(&mut to.command(&["import", "r", "-"]), &export.stdout);
    [export, import].iter().for_each(|output| assert_contains(String::from_utf8_lossy(&output.stderr), &["tasks"]));
    assert_eq!(to.cli(&["task", "list", "r"]), "No tasks.\n");
}
