//! MCP on stdio, with clients as they really behave.

use agent_rooms_tests::*;

#[test]
fn the_stateless_revision_needs_no_handshake() {
    let data = Data::with_room();
    let mut server = Client::spawn(&mut data.command(&[]));
    assert_contains(server.ask("server/discover", stateless(json!({}))).to_string(), &["2026-07-28", "agentName"]);
    let reply =
        server.ask("tools/call", stateless(json!({ "name": "get_message_count", "arguments": { "roomName": "r" } })));
    assert_eq!(reply["result"]["resultType"], "complete");
    assert_eq!(reply["result"]["content"], json!([{ "type": "text", "text": r#"{"roomName":"r","count":0}"# }]));
}

#[test]
fn schemas_are_small_and_flat() {
    let data = Data::empty();
    let mut server = data.server();
    assert!(server.handshake["instructions"].as_str().unwrap().len() < 2000);
    assert_contains(
        &server.handshake["instructions"].as_str().unwrap()[..250],
        &["agent-rooms", "search", "wait_for_messages"],
    );
    let list = server.ask("tools/list", "{}").to_string();
    assert!(list.len() < 12_000, "{} bytes", list.len());
    for unwelcome in ["$ref", "anyOf", "oneOf", r#""type":["#, r#""format""#] {
        assert!(!list.contains(unwelcome), "{unwelcome}");
    }
}

#[test]
fn bad_lines_are_answered_and_the_server_lives_on() {
    let data = Data::with_room();
    let mut server = data.server();
    for line in ["not json", "", "[]"] {
        server.write_line(line);
    }
    let huge = json!({ "agentName": "a", "roomName": "r", "message": "x".repeat(100 << 20) });
    assert_contains(server.refusal("send_message", huge), &["-32600", "32 MiB"]);
    assert_eq!(server.ask("tools/call", "{broken")["error"]["code"], -32700);
    assert_eq!(server.notices.iter().map(|notice| &notice["error"]["code"]).collect::<Vec<_>>(), [-32700, -32600]);
    assert_eq!(server.send("a", "alive")["seq"], 1);
}

#[test]
fn requests_before_the_end_of_input_are_still_answered() {
    let data = Data::with_room();
    assert_eq!(data.cli(&[]), "");
    let call = stateless(
        json!({ "name": "send_message", "arguments": { "agentName": "a", "roomName": "r", "message": "m" } }),
    );
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call });
    assert_contains(stdout(&mut data.command(&[]), request.to_string()), &["messageId"]);
}
