//! The limits that no other test reaches, each tried just below and far above its value.

use agent_rooms_tests::*;

#[test]
fn each_limit_admits_its_largest_value_and_names_itself_beyond() {
    let data = Data::with_room();
    let mut server = data.server();
    type Arguments = fn(usize) -> Value;
    let limits: [(&str, usize, Arguments); 11] = [
        ("create_room", 50, |n| json!({ "roomName": "x".repeat(n) })),
        ("create_room", 200, |n| json!({ "roomName": n, "description": "語".repeat(n) })),
        ("enter_room", 50, |n| json!({ "agentName": "語".repeat(n) })),
        ("enter_room", 200, |n| json!({ "profile": { "role": "語".repeat(n) } })),
        ("enter_room", 2000, |n| json!({ "profile": { "description": "語".repeat(n) } })),
        ("enter_room", 100, |n| json!({ "profile": { "capabilities": vec!["c"; n] } })),
        ("send_message", 200, |n| json!({ "idempotencyKey": "k".repeat(n) })),
        ("send_message", 200, |n| json!({ "attachment": "a", "attachmentName": "n".repeat(n) })),
        ("claim", 100, |n| json!({ "keys": (0..n).collect::<Vec<_>>() })),
        ("claim", 300, |n| json!({ "keys": ["k".repeat(n)] })),
        ("claim", 604_800, |n| json!({ "keys": ["k"], "ttl": n })),
    ];
    for (tool, limit, arguments) in limits {
        let mut call = |size| {
            let mut all = json!({ "agentName": "a", "roomName": "r", "message": "m" });
            all.as_object_mut().unwrap().append(arguments(size).as_object_mut().unwrap());
            server.try_call(tool, all)
        };
        call(limit).unwrap();
        for beyond in [limit + 1, limit * 1000] {
            assert_contains(call(beyond).unwrap_err(), &["VALIDATION_ERROR", &limit.to_string()]);
        }
    }
}

#[test]
fn on_files_ten_thousand_rooms_are_served() {
    let data = Data::with_room();
    (0..10_000).for_each(|n| data.write(&format!("rooms/n{n}/messages.jsonl"), line(n, &format!("in {n}."))));
    let mut server = data.server();
    assert_eq!(server.call("get_status", "{}")["totalMessages"], 10_000);
    assert_eq!(texts(&server.call("search_messages", json!({ "query": "9999." }))), ["in 9999."]);
    server.call("enter_room", json!({ "agentName": "a", "roomName": "n5000" }));
    assert_eq!(texts(&server.call("wait_for_messages", json!({ "agentName": "a" }))), ["in 5000."]);
}

#[cfg(unix)]
#[test]
fn on_files_a_read_only_directory_can_be_read_and_says_why_it_cannot_be_written() {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;
    let data = Data::with_room();
    data.append(line(1, "old"));
    stdout(data.program("cp").arg(binary()).arg("copy"), "");
    stdout(data.program("chmod").args(["-R", "a+rX,a-w", "."]), "");
    let mut command = data.program(data.path("copy"));
    if data.dir().metadata().unwrap().uid() == 0 {
        // Root ignores file permissions.
        command.uid(65_534);
    }
    let mut server = Client::start(&mut command);
    let refusal = server.refusal("send_message", json!({ "agentName": "a", "roomName": "r", "message": "m" }));
    assert_contains(refusal, &["STORAGE_ERROR", "read-only"]);
    assert_eq!(server.history(), ["old"]);
    stdout(data.program("chmod").args(["-R", "u+w", "."]), "");
}

#[test]
fn a_list_of_millions_is_refused_before_it_is_built() {
    let data = Data::with_room();
    let keys = format!(r#"{{"agentName":"a","roomName":"r","keys":[{}"k"]}}"#, r#""k","#.repeat(8_000_000));
    assert_contains(data.server().refusal("claim", keys), &["VALIDATION_ERROR", "keys", "more than 1000"]);
}

#[test]
fn a_refused_call_makes_nobody_a_member() {
    let data = Data::with_room();
    let mut server = data.server();
    let reply = json!({ "message": "m", "replyTo": 99 });
    let all =
        json!({ "agentName": "a", "roomName": "r", "message": "m", "replyTo": 99, "messages": [reply], "keys": [""] });
    for tool in ["send_message", "send_messages", "wait_for_messages", "claim"] {
        server.refusal(tool, &all);
        assert!(server.user("a").is_null(), "{tool}");
    }
}
