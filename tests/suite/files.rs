//! Logs and state files as people and other programs leave them.

use std::fs;

use agent_rooms_tests::*;

fn clean() -> String {
    line(1, "one @bob") + &line(2, "二")
}

#[test]
fn ordinary_ways_of_saving_a_log_read_like_the_clean_one() {
    let reordered = r#"{ "timestamp": "2024-01-01T10:00:00.000Z", "extra": [{}], "message": "\u4e8c", "agentName": "old", "id": "id-2", "mentions": null }"#;
    let read = |log: &str| {
        let data = Data::with_room();
        data.append(log);
        let mut server = data.server();
        let page = server.call("get_messages", json!({ "roomName": "r" }));
        server.send("a", "three");
        assert_eq!(server.history(), ["one @bob", "二", "three"], "{log:?}");
        assert!(data.read("rooms/r/messages.jsonl").starts_with(log));
        page
    };
    let expected = read(&clean());
    assert_eq!(expected["messages"][1]["mentions"], json!(["bob"]));
    for log in [
        format!("\u{feff}{}", clean()),
        clean().replace('\n', "\r\n"),
        clean().replace('\n', "\n\n \t\n"),
        clean().trim_end().into(),
        format!("\u{feff}{}\u{feff}{}", line(1, "one @bob"), line(2, "二")),
        line(1, "one @bob") + reordered,
    ] {
        assert_eq!(read(&log), expected, "{log:?}");
    }
}

#[test]
fn odd_values_are_returned_as_stored_and_in_file_order() {
    let data = Data::with_room();
    data.append(r#"{"id":"a","agentName":"x","message":"cut \ud83d!","timestamp":"2030-01-01 19:00+09:00"}"#);
    data.append("\n{\"id\":\"b\",\"agentName\":\"x\",\"message\":\"later\",\"timestamp\":1704103200,\"metadata\":5}\n");
    let page = data.server().call("get_messages", json!({ "roomName": "r" }));
    assert!(page["messages"][0].get("metadata").is_none());
    assert_eq!(texts(&page), ["later", "cut \u{fffd}!"]);
    assert_eq!(pluck(&page["messages"], "timestamp"), json!(["1704103200", "2030-01-01 19:00+09:00"]));
}

#[test]
fn numbers_survive_tools_for_tables() {
    let data = Data::with_room();
    data.append(
        line(1, "m").replace('}', r#","seq":7.0,"replyTo":null}"#)
            + &line(2, "m").replace('}', r#","seq":"9","replyTo":7.0}"#),
    );
    let page = data.server().call("get_messages", json!({ "roomName": "r" }));
    assert_eq!(
        [pluck(&page["messages"], "seq"), pluck(&page["messages"], "replyTo")],
        [json!([9, 7]), json!([7, null])]
    );
}

#[test]
fn damage_is_skipped_reported_and_kept() {
    let huge = "x".repeat(100 << 20);
    let damage: [&[u8]; 6] = [b"null", b"{}", b"[1]", b"\xff\xfe\0", br#"{"id":"torn","agentNa"#, huge.as_bytes()];
    for (damage, ending) in damage.into_iter().flat_map(|damage| [(damage, "\n"), (damage, "")]) {
        let data = Data::with_room();
        let before = [line(1, "one").as_bytes(), damage, ending.as_bytes()].concat();
        data.append(&before);
        let mut server = data.server();
        server.send("a", "two");
        let page = server.call("get_messages", json!({ "roomName": "r" }));
        assert_eq!(texts(&page), ["two", "one"]);
        assert_contains(page["warning"].as_str().unwrap(), &["1 damaged", "line 2"]);
        let status = server.call("get_status", "{}");
        assert_eq!(
            (&status["rooms"][0]["damagedLines"], &status["rooms"][0]["firstDamagedLine"]),
            (&json!(1), &json!(2))
        );
        assert!(fs::read(data.log()).unwrap().starts_with(&before));
    }
}

#[test]
fn a_log_in_another_encoding_says_so() {
    let data = Data::with_room();
    data.append(format!("\u{feff}{}", clean()).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_contains(
        data.server().call("get_messages", json!({ "roomName": "r" }))["warning"].to_string(),
        &["not UTF-8"],
    );
}

#[test]
fn a_log_changed_by_another_program_is_read_as_it_now_is() {
    let data = Data::with_room();
    let mut server = data.server();
    server.send("a", "@ann one");
    data.append(line(2, "two"));
    assert_eq!(server.history(), ["@ann one", "two"]);

    fs::write(data.log(), data.read("rooms/r/messages.jsonl").replace("ann", "bob")).unwrap();
    let mentions = server.call("get_messages", json!({ "roomName": "r", "agentName": "bob", "mentionsOnly": true }));
    assert_eq!(texts(&mentions), ["@bob one"]);

    data.write("replacement", line(3, "three"));
    fs::rename(data.path("replacement"), data.log()).unwrap();
    assert_eq!(server.history(), ["three"]);

    fs::remove_file(data.log()).unwrap();
    assert_eq!(server.history(), [""; 0]);
    server.send("a", "four");
    assert_eq!(server.history(), ["four"]);

    fs::remove_dir_all(data.path("rooms/r")).unwrap();
    assert!(server.refusal("get_messages", json!({ "roomName": "r" })).starts_with("ROOM_NOT_FOUND"));
    server.call("create_room", json!({ "roomName": "r" }));
    assert_eq!(server.send("a", "five")["seq"], 1);
}

#[test]
fn empty_broken_or_bom_prefixed_state_leaves_the_room_usable() {
    let spoilers: [fn(String) -> String; 3] =
        [|_| String::new(), |_| "{\"tor".into(), |text| format!("\u{feff}{text}")];
    for spoil in spoilers {
        let data = Data::with_room();
        let mut server = data.server();
        server.send("a", "cleared");
        server.call("clear_room_messages", json!({ "roomName": "r", "confirm": true }));
        server.send("a", "one");
        let state = fs::read_dir(data.path("rooms/r/.state")).unwrap().map(|entry| entry.unwrap().path());
        let others = ["rooms/r/room.json", "rooms/r/presence.json", "rooms/r/read_status.json", "rooms.json"];
        for file in state.filter(|path| path.is_file()).chain(others.map(|file| data.path(file))) {
            fs::write(&file, spoil(fs::read_to_string(&file).unwrap_or("{}".into()))).unwrap();
        }
        server.send("a", "two");
        assert_eq!(data.server().send("b", "three")["seq"], 4);
        assert_eq!(server.history(), ["one", "two", "three"]);
    }
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let data = Data::empty();
    data.write("rooms/r/room.json", r#"{"format":4}"#);
    let refusal = data.server().refusal("send_message", json!({ "agentName": "a", "roomName": "r", "message": "m" }));
    assert_contains(refusal, &["STORAGE_ERROR", "format 4", "upgrade"]);
    data.cli(&["create", "s"]);
    let rooms = data.server().call("list_rooms", "{}")["rooms"].take();
    assert_eq!(pluck(&rooms, "name"), json!(["r", "s"]));
    assert_contains(rooms[0]["warning"].to_string(), &["format 4"]);
    assert_eq!(fs::read_dir(data.path("rooms/r")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_file_size_limit_loses_nothing_and_can_be_lifted() {
    let data = Data::with_room();
    let mut limited = Client::start(data.program("sh").args(["-c", r#"ulimit -f 16; exec "$0""#]).arg(binary()));
    let mut acknowledged = Vec::new();
    let refusal = loop {
        let text = format!("{} {}", acknowledged.len(), "x".repeat(500));
        match limited.try_call("send_message", json!({ "agentName": "a", "roomName": "r", "message": text })) {
            Ok(_) => acknowledged.push(text),
            Err(refusal) => break refusal,
        }
    };
    assert_contains(refusal, &["STORAGE_ERROR", "size limit", "may still take effect"]);
    assert_eq!(limited.history(), acknowledged);

    data.server().send("a", "lifted");
    let history = limited.history();
    assert_eq!((&history[..acknowledged.len()], history.last().unwrap().as_str()), (&acknowledged[..], "lifted"));
    assert_eq!(data.stored().len(), history.len());
}
