//! Replacing agent-communication-mcp: its data directory and its tool names keep working.

use agent_rooms_tests::*;

const STATE_FILES: [&str; 3] = ["rooms.json", "rooms/team/presence.json", "rooms/team/read_status.json"];

/// A data directory as the original lays it out.
fn original_data() -> Data {
    let data = Data::empty();
    let at = |second: u32| format!("2025-01-01T00:00:{second:02}.000Z");
    let rooms = json!({ "rooms": {
        "team": { "description": "開発", "createdAt": at(0), "messageCount": 0, "userCount": 2 },
        "listed-only": { "description": "Never entered", "createdAt": at(1), "messageCount": 0, "userCount": 0 },
    } });
    let users = json!({ "roomName": "team", "users": {
        "lead": { "status": "online", "messageCount": 0, "joinedAt": at(2), "profile": { "role": "lead", "metadata": { "k": [1] } } },
        "fresh": { "status": "online", "messageCount": 0, "joinedAt": at(2) },
        "gone": { "status": "offline", "messageCount": 0, "joinedAt": at(2) },
    } });
    let read = json!({ "lead": { "agentName": "lead", "lastReadMessageId": "1", "lastReadTimestamp": at(3) } });
    for (file, content) in STATE_FILES.into_iter().zip([rooms, users, read]) {
        data.write(file, format!("{content:#}"));
    }
    let message = |id: &str, agent: &str, text: &str| json!({ "id": id, "agentName": agent, "message": text, "timestamp": at(3), "mentions": [] });
    let mut notice = message("2", "system", "lead is waiting for new messages (timeout: 1000ms)");
    notice["metadata"] = json!({ "type": "system" });
    data.write(
        "rooms/team/messages.jsonl",
        format!("{}\n{notice}\n{}\n", message("1", "gone", "read"), message("3", "gone", "unread")),
    );
    data
}

#[test]
fn on_files_the_originals_data_opens_whole_when_many_open_it_first() {
    let data = original_data();
    let before = STATE_FILES.map(|file| data.read(file));
    race(8, |n, start| {
        start.wait();
        let mut server = data.server();
        let rooms = server.call("list_rooms", "{}")["rooms"].take();
        assert_eq!(pluck(&rooms, "description"), json!(["Never entered", "開発"]));
        assert_eq!(pluck(&rooms, "createdAt"), json!(["2025-01-01T00:00:01.000Z", "2025-01-01T00:00:00.000Z"]));
        server.call("enter_room", json!({ "agentName": format!("new{n}"), "roomName": "team" }));
    });
    let mut server = data.server();
    let users = server.call("list_room_users", json!({ "roomName": "team" }))["users"].take();
    assert_eq!(
        (users.as_array().unwrap().len(), &users[2]["profile"]),
        (11, &json!({ "role": "lead", "metadata": { "k": [1] } }))
    );
    let mut unread = |agent| texts(&server.call("wait_for_messages", json!({ "agentName": agent, "timeout": 0 })));
    assert_eq!(
        [unread("lead"), unread("lead"), unread("fresh"), unread("gone")],
        [&["unread"][..], &[], &["read", "unread"], &[]]
    );
    assert_eq!(server.call("get_message_count", json!({ "roomName": "team" }))["count"], 3);
    assert_eq!(STATE_FILES.map(|file| data.read(file)), before);

    std::fs::remove_dir_all(data.path("rooms/listed-only")).unwrap();
    assert_eq!(data.server().call("get_status", "{}")["totalRooms"], 1);
}

#[test]
fn on_files_legacy_tools_have_the_originals_names_limits_and_errors() {
    let data = original_data();
    let mut server = data.server_with(&["--legacy-tools"]);
    let names = pluck(&server.ask("tools/list", "{}")["result"]["tools"], "name");
    assert_eq!(names.to_string().matches("\"agent_communication_").count(), 10);
    assert_contains(server.refusal("list_rooms", "{}"), &["Unknown tool"]);
    server.prefix = "agent_communication_";
    let draft =
        |agent: &str, room: &str, chars| json!({ "agentName": agent, "roomName": room, "message": "x".repeat(chars) });
    assert_eq!(server.call("send_message", draft("lead", "team", 2000))["success"], true);
    std::fs::create_dir_all(data.path("rooms/listed-only/messages.jsonl")).unwrap();
    for (tool, arguments, number, code, text) in [
        ("send_message", draft("lead", "team", 2001), -32602, "VALIDATION_ERROR", "Validation error"),
        ("send_message", draft("lead", "nope", 1), -32602, "ROOM_NOT_FOUND", "Room 'nope' not found"),
        ("send_message", draft("who", "team", 1), -32602, "AGENT_NOT_IN_ROOM", "Agent 'who' is not in room 'team'"),
        ("wait_for_messages", draft("who", "team", 1), -32602, "AGENT_NOT_IN_ROOM", "not in room"),
        ("leave_room", draft("who", "team", 1), -32602, "AGENT_NOT_IN_ROOM", "not in room"),
        ("create_room", json!({ "roomName": "team" }), -32602, "ROOM_ALREADY_EXISTS", "Room 'team' already exists"),
        ("get_message_count", json!({}), -32602, "UNKNOWN_TOOL", "Unknown tool"),
        (
            "clear_room_messages",
            json!({ "roomName": "listed-only", "confirm": true }),
            -32603,
            "STORAGE_ERROR",
            "messages.jsonl",
        ),
    ] {
        let error: Value = serde_json::from_str(&server.refusal(tool, arguments)).unwrap();
        assert_eq!((&error["code"], &error["data"]["errorCode"]), (&json!(number), &json!(code)));
        assert_contains(error["message"].to_string(), &[text]);
    }
}
