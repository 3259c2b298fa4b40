//! What releases promise. A snapshot may gain things and never lose or change one; see `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};

use agent_rooms_tests::*;

fn frozen(name: &str) -> PathBuf {
    repository().join("tests/frozen").join(name)
}

#[track_caller]
fn assert_frozen(name: &str, actual: String) {
    let new = repository().join("target").join(name);
    fs::write(&new, &actual).unwrap();
    assert!(
        fs::read_to_string(frozen(name)).is_ok_and(|promised| promised == actual),
        "{name} has changed; compare it with {new:?}"
    );
}

#[test]
fn the_tools_are_as_promised() {
    for (name, flags) in [("tools.jsonl", &[][..]), ("legacy-tools.jsonl", &["--legacy-tools"])] {
        let list = Data::empty().server_with(flags).ask("tools/list", "{}");
        assert_frozen(
            name,
            list["result"]["tools"].as_array().unwrap().iter().map(|tool| format!("{tool}\n")).collect(),
        );
    }
}

#[test]
fn the_components_exports_and_imports_are_as_promised() {
    let data = Data::empty();
    data.cli(&["component", "--out", "c.wasm"]);
    let surface = stdout(data.script("surface.py").arg("c.wasm"), "").replace('\r', "");
    assert!(surface.lines().filter_map(|line| line.strip_prefix("import ")).all(|name| name.starts_with("wasi:")));
    assert_frozen("component.txt", surface);
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.file_type().unwrap().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

/// A directory of its own with frozen data.
pub fn data(name: &str) -> Data {
    let data = Data::on_files();
    copy(&frozen(name), data.dir());
    data
}

fn replay(server: &mut Client, frozen: &Path, amend: impl Fn(&mut Client, &str, &mut Value)) {
    for answer in fs::read_to_string(frozen.join("answers.jsonl")).unwrap().lines() {
        let (tool, mut arguments, expected): (String, Value, Value) = serde_json::from_str(answer).unwrap();
        amend(server, &tool, &mut arguments);
        let actual = server.call(&tool, &arguments);
        assert!(crate::embedding::covers(&actual, &expected), "{tool} {arguments} gave {actual}");
    }
}

#[test]
fn data_of_format_1_opens_whole() {
    let data = data("format-1");
    let mut server = data.server();
    replay(&mut server, &frozen("format-1"), |server, tool, arguments| {
        // The release took any text under a used key for a repeat, and lost it.
        if arguments["idempotencyKey"] == "once" {
            assert_contains(server.refusal(tool, &arguments), &["different message, #5"]);
            arguments["message"] = "@bob @太郎 @gone review?".into();
        }
    });
    let http = Http::start(&data, &[]);
    let cleared =
        http.begin("a-token-for-this-test", None, "clear_room_messages", json!({ "roomName": "r", "confirm": true }));
    assert_contains(cleared.result(), &["clearedCount"]);
    server.send("lead", "@bob again");
    assert_contains(
        stdout(&mut data.command(&["hook", "claude"]), r#"{"session_id":"s","hook_event_name":"Stop"}"#),
        &["again"],
    );
}

fn format_of(data: &Data, room: &str) -> Value {
    let mut info: Value = serde_json::from_str(&data.read(&format!("rooms/{room}/room.json"))).unwrap();
    info["format"].take()
}

/// A server of any release reads `room.json` in every call, and refuses a format above its own.
#[test]
fn every_write_raises_a_room_to_a_format_that_older_servers_refuse() {
    let writes = [
        ("send_message", json!({ "agentName": "lead", "roomName": "r", "message": "m" })),
        ("enter_room", json!({ "agentName": "new", "roomName": "r" })),
        ("claim", json!({ "agentName": "lead", "roomName": "r", "keys": ["k"] })),
        ("wait_for_messages", json!({ "agentName": "bob", "timeout": 0 })),
        ("clear_room_messages", json!({ "roomName": "r", "confirm": true })),
    ];
    for (tool, arguments) in writes {
        let data = data("format-1");
        let mut server = data.server();
        let before = server.call("list_rooms", "{}");
        assert_eq!(format_of(&data, "r"), 1, "a read leaves the format alone");

        server.call(tool, &arguments);
        eventually("the format is raised", || format_of(&data, "r") == 3);
        assert_eq!(format_of(&data, "adopted"), 1, "{tool} wrote to another room");
        let after = server.call("list_rooms", "{}");
        for key in ["description", "createdAt"] {
            assert_eq!(pluck(&after["rooms"], key), pluck(&before["rooms"], key), "{tool}");
        }
    }
}

#[test]
fn a_new_room_is_in_a_format_that_older_servers_refuse() {
    let data = Data::on_files();
    data.cli(&["create", "new"]);
    assert_eq!(format_of(&data, "new"), 3);
}

/// Among many rooms, a server caches the list of those that an agent is in.
#[test]
fn an_agents_rooms_of_format_1_are_found_among_many() {
    let data = data("format-1");
    for n in 0..40 {
        data.write(&format!("rooms/n{n}/messages.jsonl"), line(n, "m"));
    }
    let mut server = data.server();
    let bob = json!({ "agentName": "bob" });
    eventually("the list is cached", || {
        server.call("list_rooms", &bob);
        fs::read_dir(data.path("rooms/.memberships")).is_ok_and(|files| files.count() == 1)
    });
    let mail = server.call("wait_for_messages", json!({ "agentName": "bob", "timeout": 0 }));
    assert_eq!(pluck(&mail["messages"], "seq"), json!([3, 5, 7, 8]));

    data.server().call("enter_room", json!({ "agentName": "bob", "roomName": "n3" }));
    assert_eq!(pluck(&server.call("list_rooms", &bob)["rooms"], "name"), json!(["n3", "r"]));
}

/// Those that were recorded beside the frozen data.
pub fn assert_gives_the_answers(data: &Data, frozen: &Path) {
    let mut server = data.server();
    replay(&mut server, frozen, |_, _, _| {});
    assert_contains(stdout(&mut data.command(&["approved", "r", "--by", "rev"]), "+ a line\n"), &["Approved"]);
    assert_contains(
        server.refusal("claim", json!({ "agentName": "a", "roomName": "r", "keys": ["k"] })),
        &["ROOM_PAUSED"],
    );
}

#[test]
fn data_of_format_2_opens_whole() {
    assert_gives_the_answers(&data("format-2"), &frozen("format-2"));
}

#[test]
fn data_of_format_3_opens_whole() {
    assert_gives_the_answers(&data("format-3"), &frozen("format-3"));
}
