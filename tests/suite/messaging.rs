//! Sending and reading, as specified.

use agent_rooms_tests::*;

#[test]
fn a_message_crosses_processes_and_lands_in_the_log() {
    let data = Data::with_room();
    let (mut alice, mut bob) = (data.server(), data.server());
    assert_eq!(bob.history(), [""; 0]);
    let draft =
        json!({ "agentName": "alice", "roomName": "r", "message": "hi @bob, @bob-dev, @bob", "metadata": { "n": 1 } });
    let receipt = alice.call("send_message", draft);
    let (id, timestamp) = (receipt["messageId"].as_str().unwrap(), receipt["timestamp"].as_str().unwrap());
    assert_eq!((id.len(), &id[14..15]), (36, "4"));
    assert_eq!(timestamp.replace(|c: char| c.is_ascii_digit(), "0"), "0000-00-00T00:00:00.000Z");

    let mut message = json!({
        "id": id, "seq": 1, "agentName": "alice", "message": "hi @bob, @bob-dev, @bob", "timestamp": timestamp,
        "mentions": ["bob", "bob-dev"], "metadata": { "n": 1 },
    });
    assert_eq!(data.stored(), [message.clone()]);
    message["roomName"] = "r".into();
    let page = json!({ "roomName": "r", "messages": [message], "count": 1, "hasMore": false });
    assert_eq!(bob.call("get_messages", json!({ "roomName": "r" })), page);
}

#[test]
fn pages_run_newest_first_and_filter_before_paging() {
    let data = Data::with_room();
    let mut server = data.server();
    for text in ["0 @bob", "1", "2 @BOB", "3 @bobby", "4 @all", "5 @x @y @z @bob", "6 @x @y @z"] {
        server.send("alice", text);
    }
    let mut page = |mut query: Value| {
        query["roomName"] = "r".into();
        let page = server.call("get_messages", query);
        (texts(&page).iter().map(|text| &text[..1]).collect::<String>(), page["hasMore"] == true)
    };
    assert_eq!(page(json!({ "limit": 3 })), ("654".into(), true));
    assert_eq!(page(json!({ "limit": 3, "offset": 4 })), ("210".into(), false));
    assert_eq!(page(json!({ "offset": u64::MAX })), ("".into(), false));
    assert_eq!(page(json!({ "agentName": "bob", "mentionsOnly": true })), ("5420".into(), false));
    assert_eq!(page(json!({ "agentName": "bob", "mentionsOnly": true, "offset": 1, "limit": 2 })), ("42".into(), true));
}

#[test]
fn metadata_returns_as_given() {
    let data = Data::with_room();
    let mut server = data.server();
    let metadata = r#"{"z_key":12345678901234567890123,"a":[1.10,null,"\ud83d"],"metadata":"x"}"#;
    server.call("send_message", format!(r#"{{"agentName":"a","roomName":"r","message":"m","metadata":{metadata}}}"#));
    let id = server.begin("get_messages", json!({ "roomName": "r" }));
    assert_contains(server.finish_text(id).unwrap().unwrap(), &[metadata]);
}

#[test]
fn metadata_limits_are_named() {
    let data = Data::with_room();
    let mut server = data.server();
    let mut send = |metadata: String| {
        server.try_call(
            "send_message",
            format!(r#"{{"agentName":"a","roomName":"r","message":"m","metadata":{metadata}}}"#),
        )
    };
    let sized = |bytes: usize| format!(r#"{{"k":"{}"}}"#, "x".repeat(bytes - 8));
    let nested = |depth: usize| format!("{}1{}", r#"{"k":"#.repeat(depth), "}".repeat(depth));
    send(sized(16_384)).unwrap();
    send(nested(32)).unwrap();
    for (metadata, limit) in [
        (sized(16_385), "16 KiB"),
        (sized(10 << 20), "16 KiB"),
        (nested(33), "32 levels"),
        (nested(100_000), "32 levels"),
    ] {
        assert_contains(send(metadata).unwrap_err(), &["VALIDATION_ERROR", "metadata", limit]);
    }
}

#[test]
fn the_message_limit_is_a_setting_that_never_applies_to_reading() {
    let data = Data::with_room();
    let (mut wide, mut plain) = (data.server_with(&["--max-message-chars", "65536", "--sync"]), data.server());
    plain.send("a", &"🎉".repeat(1000));
    let refusal =
        plain.refusal("send_message", json!({ "agentName": "a", "roomName": "r", "message": "🎉".repeat(1001) }));
    assert_contains(refusal, &["VALIDATION_ERROR", "1001", "1000", "attachment", "--max-message-chars"]);
    wide.send("a", &"🎉".repeat(65_536));
    assert_eq!(plain.history()[1], "🎉".repeat(65_536));
    assert_contains(wide.ask("tools/list", "{}").to_string(), &[r#""maxLength":65536"#]);
    assert_contains(refusal_of(&data, &["--max-message-chars", "65537"]), &["65536"]);
}

fn refusal_of(data: &Data, flags: &[&str]) -> String {
    refusal(&mut data.command(flags), "")
}

#[test]
fn clearing_needs_confirmation_and_reuses_no_seq() {
    let data = Data::with_room();
    let mut server = data.server();
    server.send("a", "one");
    server.send("a", "two");
    for unconfirmed in [json!({ "roomName": "r" }), json!({ "roomName": "r", "confirm": false })] {
        assert!(server.refusal("clear_room_messages", unconfirmed).starts_with("CONFIRMATION_REQUIRED"));
    }
    assert_eq!(server.call("clear_room_messages", json!({ "roomName": "r", "confirm": true }))["clearedCount"], 2);
    assert_eq!(server.call("get_message_count", json!({ "roomName": "r" })), json!({ "roomName": "r", "count": 0 }));
    assert_eq!(data.server().send("a", "three")["seq"], 3);
    assert_eq!(server.history(), ["three"]);
}

#[test]
fn on_files_rooms_are_listed_and_measured() {
    let data = Data::with_room();
    let mut server = data.server();
    server.call("create_room", json!({ "roomName": "Dev", "description": "開発" }));
    assert_contains(server.refusal("create_room", json!({ "roomName": "dev" })), &["ROOM_ALREADY_EXISTS", "'Dev'"]);
    std::fs::create_dir(data.path("rooms/by-hand")).unwrap();
    data.write("rooms/notes", "a file is no room");
    server.send("a", "one");

    let rooms = server.call("list_rooms", "{}")["rooms"].take();
    assert_eq!(pluck(&rooms, "name"), json!(["by-hand", "Dev", "r"]));
    assert_eq!(pluck(&rooms, "description"), json!([null, "開発", null]));
    assert_eq!(pluck(&rooms, "messageCount"), json!([0, 0, 1]));
    let status = server.call("get_status", json!({ "roomName": "r" }));
    assert_eq!((&status["totalRooms"], &status["totalMessages"]), (&json!(1), &json!(1)));
    assert_eq!(status["rooms"][0]["storageSize"], data.log().metadata().unwrap().len());
}
