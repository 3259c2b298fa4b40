//! Tokens for some rooms, and what only an admin's may see.

use agent_rooms_tests::*;

fn bearer(token: &str) -> String {
    format!("Authorization: Bearer {}", token.trim())
}

/// With a room `r`, and another that is full of the word "hidden".
fn with_a_hidden_room(name: &str) -> Data {
    let data = Data::with_room();
    let mut server = data.server();
    server.call("create_room", json!({ "roomName": name, "description": "hidden" }));
    // The token's own agent is a member there, and is asked and given things.
    for (tool, mut arguments) in [
        ("enter_room", json!({ "agentName": "eve" })),
        (
            "send_message",
            json!({ "agentName": "hidden", "message": "@eve hidden word", "expectsReply": true, "attachment": "hidden" }),
        ),
        ("claim", json!({ "agentName": "hidden", "keys": ["hidden"] })),
        ("add_tasks", json!({ "agentName": "hidden", "tasks": [{ "id": "T", "text": "hidden", "for": "eve" }] })),
    ] {
        arguments["roomName"] = name.into();
        server.call(tool, arguments);
    }
    data
}

/// A value for each argument that a tool needs. One that this does not know fails the test.
fn arguments_for(tool: &Value, room: Option<&str>) -> Value {
    let required = tool["inputSchema"]["required"].as_array().cloned().unwrap_or_default();
    let mut arguments = json!({});
    for name in tool["inputSchema"]["properties"].as_object().into_iter().flat_map(|properties| properties.keys()) {
        arguments[name] = match &**name {
            "roomName" => json!(room),
            "timeout" => json!(0),
            "query" => json!("word"),
            "state" => json!("done"),
            _ if !required.contains(&json!(name)) => continue,
            "message" => json!("1"),
            "messages" => json!([{ "message": "m" }]),
            "keys" => json!(["k"]),
            "confirm" => json!(true),
            "tasks" => json!([{ "id": "U", "text": "t" }]),
            "id" => json!("T"),
            _ => panic!("give {name} of {} a value here", tool["name"]),
        };
    }
    arguments
}

/// All that a token for room `r` is told when it asks about the room `vault`, or about all rooms.
fn all_answers(data: &Data) -> Vec<String> {
    let (http, token) = (Http::start(data, &[]), data.cli(&["token", "add", "eve", "--admin", "--room", "r"]));
    let session = http.initialize(&token);
    let ask = |method: &str, params: Value| {
        let answer =
            http.post(&token, &[&session], json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        answer.text().lines().find_map(|line| line.strip_prefix("data: {").map(|rest| format!("{{{rest}"))).unwrap()
    };
    let body = |response: Response| response.text().split_once("\r\n\r\n").unwrap().1.to_owned();
    let (listed, mut answers) = (serde_json::from_str::<Value>(&ask("tools/list", json!({}))).unwrap(), Vec::new());
    for tool in listed["result"]["tools"].as_array().unwrap() {
        for room in [Some("vault"), Some("VAULT"), None] {
            let (name, arguments) = (tool["name"].as_str().unwrap(), arguments_for(tool, room));
            let answer = http.begin(&token, Some(&session), name, arguments.clone()).result();
            let is_refused = ["ROOM_NOT_FOUND", "FORBIDDEN"].iter().any(|code| answer.starts_with(code));
            assert!(is_refused || room.is_none() || arguments["roomName"].is_null(), "{name} gave {answer}");
            answers.extend([
                answer,
                body(http.request(&format!("POST /api/tools/{name}"), &[&bearer(&token)], &arguments.to_string())),
            ]);
        }
    }
    let completion = json!({ "ref": { "type": "ref/resource", "uri": "room://{name}" }, "argument": { "name": "name", "value": "" } });
    answers.extend([ask("resources/list", json!({})), ask("completion/complete", completion)]);
    answers
        .extend(["resources/read", "resources/subscribe"].map(|method| ask(method, json!({ "uri": "room://vault" }))));
    answers.extend(
        ["GET /api/requests/vault", "GET /api/line/vault/1?query=e", "GET /metrics"]
            .map(|route| body(http.request(route, &[&bearer(&token)], ""))),
    );
    let mut events = http.request("GET /api/events", &[&bearer(&token)], "");
    let update: Value = serde_json::from_str(events.line_with("data:").split_once("data:").unwrap().1).unwrap();
    let polled: Value = serde_json::from_str(&body(http.request("GET /api/rooms", &[&bearer(&token)], ""))).unwrap();
    for mut update in [update, polled] {
        // These are random, and differ between any two data directories.
        for field in ["edition", "newest"] {
            update["rooms"][0][field].take();
        }
        answers.push(update.to_string());
    }
    let created_at = data.server().call("list_rooms", "{}")["rooms"][0]["createdAt"].as_str().unwrap().to_owned();
    answers.into_iter().map(|answer| answer.replace(&created_at, "")).collect()
}

#[test]
fn a_limited_token_cannot_tell_whether_another_room_exists() {
    let data = with_a_hidden_room("vault");
    let before = data.cli(&["export", "vault"]);
    let answers = all_answers(&data);
    assert!(answers.len() > 120 && !answers.concat().contains("hidden"));
    assert_eq!(answers, all_answers(&Data::with_room()));
    assert_eq!(data.cli(&["export", "vault"]), before);
}

#[test]
fn a_limited_token_works_in_its_rooms_and_in_no_session_of_another() {
    let data = with_a_hidden_room("vault");
    let (http, whole) = (Http::start(&data, &[]), data.cli(&["token", "add", "eve"]));
    let limited = data.cli(&["token", "add", "eve", "--room", "r", "--room", "later"]);
    assert_contains(
        http.begin(&limited, None, "send_message", json!({ "roomName": "r", "message": "m" })).result(),
        &["success"],
    );
    assert_contains(http.begin(&limited, None, "create_room", json!({ "roomName": "later" })).result(), &["success"]);
    let wait = http.begin(&limited, None, "wait_for_messages", json!({ "timeout": 300 }));
    data.cli(&["send", "vault", "@eve hidden"]);
    data.cli(&["send", "r", "@eve open"]);
    assert_eq!(texts(&serde_json::from_str(&wait.result()).unwrap()), ["@eve open"]);
    assert_eq!(http.begin(&limited, Some(&http.initialize(&whole)), "list_rooms", json!({})).status(), 404);
    assert_contains(data.cli(&["token", "list"]), &["later r"]);
    assert_contains(refusal(&mut data.command(&["token", "add", "eve", "--room", "a b"]), ""), &["roomName"]);
    assert_contains(data.cli(&["token", "revoke", "eve"]), &["2 token"]);
}

/// The path of the only file in `tokens/`, and the hash that its name begins with.
fn only_token_file(data: &Data) -> (std::path::PathBuf, String) {
    let files = Vec::from_iter(std::fs::read_dir(data.path("tokens")).unwrap().map(Result::unwrap));
    assert_eq!(files.len(), 1);
    (files[0].path(), files[0].file_name().to_str().unwrap()[..64].to_owned())
}

#[test]
fn on_files_a_limited_token_is_not_where_the_first_release_looks() {
    let data = Data::with_room();
    data.cli(&["token", "add", "eve", "--room", "r"]);
    let (_, hash) = only_token_file(&data);
    assert!(!data.path(&format!("tokens/{hash}.json")).exists());
}

#[test]
fn on_files_a_limited_token_of_the_second_release_stays_limited_and_can_be_revoked() {
    let data = with_a_hidden_room("vault");
    let token = data.cli(&["token", "add", "eve"]);
    let (file, hash) = only_token_file(&data);
    std::fs::remove_file(file).unwrap();
    let grant = r#"{"name":"eve","admin":false,"signIn":false,"createdAt":"2026-01-01T00:00:00.000Z","rooms":["r"]}"#;
    data.write(&format!("tokens/{hash}.limited.json"), grant);

    let http = Http::start(&data, &[]);
    let listed: Value = serde_json::from_str(&http.begin(&token, None, "list_rooms", json!({})).result()).unwrap();
    assert_eq!(pluck(&listed["rooms"], "name"), json!(["r"]));
    assert_contains(data.cli(&["token", "revoke", "eve"]), &["1 token"]);
    assert_eq!(http.begin(&token, None, "list_rooms", json!({})).status(), 401);
}

#[test]
fn an_admin_sees_calls_errors_latency_and_open_waits() {
    let data = Data::with_room();
    let (http, bob, admin) =
        (Http::start(&data, &[]), data.cli(&["token", "add", "bob"]), data.cli(&["token", "add", "root", "--admin"]));
    let metrics = || http.request("GET /metrics", &[&bearer(&admin)], "").text();
    assert_eq!(
        [&[][..], &[&*bearer(&bob)]].map(|headers| http.request("GET /metrics", headers, "").status()),
        [401, 403]
    );
    let wait = http.begin(&bob, None, "wait_for_messages", json!({ "roomName": "r", "timeout": 300 }));
    eventually("the wait is open", || metrics().contains("agent_rooms_open_waits 1\n"));
    for room in ["missing", "r"] {
        http.begin(&admin, None, "send_message", json!({ "roomName": room, "message": "m" })).result();
    }
    wait.result();
    assert_contains(
        metrics(),
        &[
            r#"agent_rooms_calls_total{tool="send_message"} 2"#,
            r#"agent_rooms_errors_total{tool="send_message",code="ROOM_NOT_FOUND"} 1"#,
            r#"agent_rooms_call_duration_seconds_count{tool="send_message"} 2"#,
            "agent_rooms_open_waits 0\n",
        ],
    );
}
