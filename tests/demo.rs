//! Two agents, each with its own server process, talk over MCP in a scratch directory.

use agent_rooms_tests::*;

fn call(server: &mut Client, who: &str, tool: &str, arguments: Value) {
    println!("{who} → {tool} {arguments}\n{who} ← {}\n", server.call(tool, &arguments));
}

fn main() {
    let data = Data::empty();
    let (mut alice, mut bob) = (data.server_with(&["--agent", "alice"]), data.server_with(&["--agent", "bob"]));
    call(&mut alice, "alice", "create_room", json!({ "roomName": "dev" }));
    call(&mut bob, "bob", "enter_room", json!({ "roomName": "dev" }));
    call(&mut alice, "alice", "send_message", json!({ "roomName": "dev", "message": "@bob can you take the lexer?" }));
    call(&mut bob, "bob", "wait_for_messages", json!({ "roomName": "dev" }));
    call(&mut bob, "bob", "send_message", json!({ "roomName": "dev", "message": "@alice on it" }));
    call(&mut alice, "alice", "wait_for_messages", json!({}));
    println!("$ agent-rooms read dev\n{}", data.cli(&["read", "dev"]));
    println!("$ cat rooms/dev/messages.jsonl\n{}", data.read("rooms/dev/messages.jsonl"));
}
