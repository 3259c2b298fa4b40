//! The checkpoints from which a new process reads a plan, on either store.

use agent_rooms_tests::*;

/// A room whose plan is large enough to have both checkpoints. `other` is a member.
fn with_large_plan() -> Data {
    let data = Data::with_room();
    let mut server = data.server();
    for first in [0, 200, 400] {
        let task = |n| json!({ "id": format!("T{n}"), "text": format!("Log in with hunter2, {n}"), "paths": [format!("src/{n}.rs")] });
        let tasks = Vec::from_iter((first..first + 200).map(task));
        server.call("add_tasks", json!({ "agentName": "lead", "roomName": "r", "tasks": tasks }));
    }
    server.call("enter_room", json!({ "agentName": "other", "roomName": "r" }));
    assert_contains(data.cli(&["task", "list", "r"]), &["T0"]);
    // Only a checkpoint has this key, and each of the two has it once for each task.
    assert_eq!(data.contents().matches("line_seqs").count(), 2 * 600);
    data
}

#[test]
fn a_new_process_sees_what_has_changed_since_the_checkpoints() {
    let data = with_large_plan();
    let worker = json!({ "agentName": "w", "roomName": "r" });
    let mut server = data.server();
    assert_eq!(server.call("take_task", &worker)["task"]["id"], "T0");

    data.write(".git/HEAD", "");
    let input = json!({ "file_path": data.path("src/0.rs") });
    let event = json!({ "hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Edit", "cwd": data.dir(), "tool_input": input });
    let guard = || stdout(&mut data.command(&["--agent", "other", "hook", "claude", "--guard"]), event.to_string());
    assert_contains(guard(), &["deny", "src/0.rs"]);
    server.call("update_task", json!({ "agentName": "w", "roomName": "r", "id": "T0", "state": "done" }));
    assert_eq!(guard(), "");
    assert_eq!(data.server().call("take_task", &worker)["task"]["id"], "T1");
}

#[test]
fn erased_text_leaves_the_checkpoints() {
    for erasing in [&["redact", "r", "--text", "hunter2", "--confirm"][..], &["delete", "r", "--confirm"]] {
        let data = with_large_plan();
        data.cli(erasing);
        assert!(!data.contents().contains("hunter2"), "{erasing:?}");
        assert!(!data.cli(&["board"]).contains("hunter2"), "{erasing:?}");
    }
}

/// An older release may still be at work in such a room, and its redactions know nothing of checkpoints.
#[test]
fn on_files_a_room_of_an_earlier_format_gets_no_checkpoint() {
    let data = with_large_plan();
    data.write("rooms/r/room.json", r#"{"format":2}"#);
    std::fs::remove_dir_all(data.path("rooms/r/.index")).unwrap();
    assert_contains(data.cli(&["task", "list", "r"]), &["T0"]);
    assert!(!data.contents().contains("line_seqs"));
}
