//! Cursor's hooks around a tool call. The events follow its documentation, since Cursor itself is not run.

use agent_rooms_tests::*;

use crate::hooks::event;

/// Runs the command that `setup` wrote for an event, as the agent ann. Returns `null` if it prints nothing.
fn fire(data: &Data, name: &str, fields: Value) -> Value {
    let file: Value = serde_json::from_str(&data.read(".cursor/hooks.json")).unwrap();
    let command = file["hooks"][name][0]["command"].as_str().unwrap_or_else(|| panic!("no hook for {name}"));
    let mut hook = data.command(&["--agent", "ann", "hook"]);
    hook.args(command.rsplit_once(" hook ").unwrap().1.split(' '));
    let output = stdout(&mut hook, event("s", name, fields));
    if output.is_empty() { Value::Null } else { serde_json::from_str(&output).unwrap() }
}

fn before(data: &Data, tool: &str, input: Value) -> Value {
    fire(data, "preToolUse", json!({ "tool_name": tool, "tool_input": input, "cwd": "" }))
}

fn with_ann(setup: &[&str]) -> (Data, Client) {
    let data = Data::with_room();
    data.cli(setup);
    let mut server = data.server();
    server.unread("ann");
    (data, server)
}

#[test]
fn a_pause_refuses_every_tool_but_ours_and_nothing_is_ever_granted() {
    let (data, _server) = with_ann(&["setup", "cursor"]);
    let shell = || before(&data, "Shell", json!({ "command": "ls" }));
    assert_eq!(shell(), json!({}));
    data.cli(&["pause", "r"]);
    let refusal = shell();
    assert_eq!(refusal["permission"], "deny");
    for reader in ["agent_message", "user_message"] {
        assert_contains(refusal[reader].to_string(), &["paused"]);
    }
    assert_eq!(before(&data, "MCP:wait_for_messages", json!({})), json!({}));
    data.cli(&["resume", "r"]);
    assert_eq!(shell(), json!({}));
}

#[test]
fn the_guard_refuses_to_write_or_delete_what_another_holds() {
    let (data, mut server) = with_ann(&["setup", "cursor", "--guard"]);
    data.write(".git/HEAD", "");
    server.call("claim", json!({ "agentName": "bob", "roomName": "r", "keys": ["src/"] }));
    for tool in ["Write", "Delete"] {
        for input in [json!({ "file_path": data.path("src/a.rs") }), json!({ "path": "src/a.rs" })] {
            assert_contains(before(&data, tool, input).to_string(), &["deny", "bob"]);
        }
        assert_eq!(before(&data, tool, json!({ "file_path": data.path("docs/a.md") })), json!({}));
    }
    assert_eq!(before(&data, "Read", json!({ "file_path": data.path("src/a.rs") })), json!({}));
}

#[test]
fn mail_comes_after_a_failed_tool_unless_it_was_interrupted_or_refused() {
    let (data, mut server) = with_ann(&["setup", "cursor"]);
    server.send("lead", "@ann wrong branch");
    let fail = |kind: &str, is_interrupt: bool| {
        let fields = json!({ "tool_name": "Shell", "failure_type": kind, "is_interrupt": is_interrupt });
        fire(&data, "postToolUseFailure", fields)
    };
    assert_eq!([fail("error", true), fail("permission_denied", false)], [Value::Null, Value::Null]);
    assert_contains(fail("error", false)["additional_context"].to_string(), &["wrong branch"]);
    let after_success = fire(&data, "postToolUse", json!({ "tool_name": "Shell" }));
    assert_contains(after_success["additional_context"].to_string(), &["wrong branch"]);
    assert!(server.unread("ann").is_empty());
}

#[test]
fn doctor_notices_an_older_file_and_setup_upgrades_it() {
    let (data, _server) = with_ann(&["setup", "cursor"]);
    let read = || serde_json::from_str::<Value>(&data.read(".cursor/hooks.json")).unwrap();
    let mut current = read();
    let mut older = current.clone();
    let own = json!({ "command": "./audit.sh" });
    older["hooks"]["preToolUse"] = json!([own]);
    older["hooks"].as_object_mut().unwrap().remove("postToolUseFailure");
    data.write(".cursor/hooks.json", older.to_string());
    assert_contains(data.cli(&["doctor"]), &["setup cursor would add newer hooks"]);

    data.cli(&["setup", "cursor"]);
    current["hooks"]["preToolUse"].as_array_mut().unwrap().insert(0, own);
    assert_eq!(read(), current);
    assert!(!data.cli(&["doctor"]).contains("newer hooks"));
}
