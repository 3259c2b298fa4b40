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

/// Those that were recorded beside the data of format 2.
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
