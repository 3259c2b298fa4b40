//! Wassette, which is on no registry. This test runs only if `WASSETTE` names its program.

use std::collections::BTreeSet;

use agent_rooms_tests::*;

use crate::home::{Home, examples};
use crate::plugin;

/// Runs the manual's commands, the last of which is Wassette. It gets a network namespace with nothing in it.
fn start(home: &Home, commands: &str) -> Client {
    let mut shell = home.program("unshare");
    let script = commands.replace("\nwassette ", "\nexec wassette ");
    shell.args(["--user", "--map-root-user", "--net", "bash", "-ec", &script]).env("RUST_LOG", "warn");
    // Wassette compiles its components before it answers, which can take longer than the watchdog allows.
    let mut wassette = Client::spawn(&mut shell).without_watchdog();
    let hello = json!({ "protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": { "name": "tests", "version": "0" } });
    wassette.ask("initialize", hello);
    wassette.notify("notifications/initialized", json!({}));
    wassette
}

/// Makes the calls in one of the manual's examples, each a tool and its arguments, and returns their results.
fn follow(wassette: &mut Client, home: &Home, calls: &str) -> Vec<Value> {
    let here = home.path("").display().to_string();
    let calls = calls.replace("/path/to/", &here).replace("/home/you/", &here);
    calls
        .lines()
        .map(|line| line.split_once(' ').unwrap())
        .map(|(tool, arguments)| wassette.call(tool, arguments))
        .collect()
}

fn tool_names(wassette: &mut Client) -> BTreeSet<String> {
    serde_json::from_value(pluck(&wassette.ask("tools/list", "{}")["result"]["tools"], "name")).unwrap()
}

#[test]
#[ignore = "give WASSETTE=path to `make test-hosts`"]
fn the_lines_in_the_manual_work_beside_a_native_server() {
    let [commands, setting_up, first_calls] = examples("Wassette");
    let home = Home::with_host("wassette");
    let mut wassette = start(&home, &commands);
    let its_own_tools = tool_names(&mut wassette);
    follow(&mut wassette, &home, &setting_up);
    assert_eq!(&tool_names(&mut wassette) - &its_own_tools, plugin::functions());

    let results = follow(&mut wassette, &home, &first_calls);
    assert!(results.iter().all(|result| result.get("ok").is_some()), "{results:?}");
    let mail = &results.last().unwrap()["ok"];
    assert_eq!(pluck(&mail["messages"], "text"), json!(["Hello @bob"]));

    // A native send wakes a wait in Wassette, and the acknowledged message does not come again.
    let mut server = home.server();
    let wait = wassette.begin("read-mail", json!({ "agent": "bob", "room": "dev", "ack": mail["ack"], "wait": 80 }));
    eventually("bob waits", || {
        let users = server.call("list_room_users", json!({ "roomName": "dev" }));
        pluck(&users["users"], "waiting") == json!([false, true])
    });
    server.call("send_message", json!({ "agentName": "alice", "roomName": "dev", "message": "Are you there?" }));
    assert_eq!(pluck(&wassette.finish(wait)["ok"]["messages"], "text"), json!(["Are you there?"]));

    // In a later session, the plugin and its permission are still there.
    drop(wassette);
    let mut wassette = start(&home, &commands);
    let wait = server.begin("wait_for_messages", json!({ "agentName": "alice", "roomName": "dev", "timeout": 80 }));
    wassette.call("send-reply", json!({ "agent": "bob", "room": "dev", "reply-to": 2, "message": "Yes" }));
    assert_eq!(texts(&server.finish(wait)), ["Yes"]);

    wassette.call("add-task", json!({ "agent": "alice", "room": "dev", "id": "a", "text": "Write it", "needs": [] }));
    let taken = wassette.call("take-task", json!({ "agent": "bob", "room": "dev", "id": "a" }));
    assert_eq!(taken["ok"]["task"]["held-by"], "bob");
    let done = json!({ "agent": "bob", "room": "dev", "id": "a", "state": "done", "note": null });
    assert_eq!(wassette.call("update-task", done), json!({ "ok": "done" }));

    let refusal = wassette.call("list-members", json!({ "room": "nope" }));
    assert_contains(refusal["err"].as_str().unwrap(), &["ROOM_NOT_FOUND: "]);
}
