//! `serve`: MCP over HTTP, tokens and the web page.

use agent_rooms_tests::*;

fn long_wait() -> Value {
    json!({ "roomName": "r", "timeout": 300 })
}

fn until_waiting(observer: &mut Client, agent: &str, waiting: bool) {
    eventually("the wait begins or ends", || observer.user(agent)["waiting"] == waiting);
}

#[test]
fn official_clients_over_http_and_a_stdio_agent_wake_each_other() {
    let data = Data::with_room();
    let (http, mut local) = (Http::start(&data, &[]), data.server());
    for (n, (mut client, protocol)) in crate::sdks::clients(&data).into_iter().enumerate() {
        local.call("clear_room_messages", json!({ "roomName": "r", "confirm": true }));
        let (name, wait) = (format!("remote{n}"), local.begin_waiting("local"));
        client.args([http.url().as_str(), data.cli(&["token", "add", &name]).trim()]);
        let calls = json!([
            ["send_message", { "roomName": "r", "message": "ping" }],
            ["wait_for_messages", { "roomName": "r" }],
            ["wait_for_messages", { "roomName": "r", "timeout": 0 }],
        ]);
        let remote = std::thread::spawn(move || stdout(&mut client, calls.to_string()));
        assert_eq!(local.finish(wait)["messages"][0]["agentName"], name);
        until_waiting(&mut local, &name, true);
        local.send("local", "pong");
        let report: Value = serde_json::from_str(&remote.join().unwrap()).unwrap();
        assert_eq!((&report["protocol"], report["tools"].as_array().unwrap().len()), (&json!(protocol), 21));
        assert_eq!([texts(&report["results"][1]), texts(&report["results"][2])], [&["pong"][..], &[]]);
    }
}

#[test]
fn a_disconnect_during_a_wait_consumes_nothing() {
    let data = Data::with_room();
    let (http, mut local, token) = (Http::start(&data, &[]), data.server(), data.cli(&["token", "add", "bob"]));
    for session in [None, Some(http.initialize(&token))] {
        let wait = http.begin(&token, session.as_deref(), "wait_for_messages", long_wait());
        until_waiting(&mut local, "bob", true);
        drop(wait);
        until_waiting(&mut local, "bob", false);
        local.send("alice", "kept");
        assert_contains(http.begin(&token, session.as_deref(), "wait_for_messages", long_wait()).result(), &["kept"]);
    }
}

#[test]
fn a_token_is_an_identity_that_can_be_revoked_in_mid_stream() {
    let data = Data::with_room().with_durations(&[("revocation-check", 50)]);
    let (http, mut local) = (Http::start(&data, &[]), data.server());
    let [bob, admin] =
        [&["token", "add", "bob"][..], &["token", "add", "root", "--admin"]].map(|command| data.cli(command));
    let call = |token, tool, arguments| http.begin(token, None, tool, arguments).result();
    assert_contains(
        call(&bob, "send_message", json!({ "roomName": "r", "agentName": "root", "message": "m" })),
        &["FORBIDDEN"],
    );
    assert_contains(call(&bob, "send_message", json!({ "roomName": "r", "message": "a secret" })), &["success"]);
    let clear = json!({ "roomName": "r", "confirm": true });
    assert_contains(call(&bob, "clear_room_messages", clear.clone()), &["FORBIDDEN", "--admin"]);
    assert_contains(call(&admin, "clear_room_messages", clear), &[r#""clearedCount":1"#]);

    let wait = http.begin(&bob, None, "wait_for_messages", long_wait());
    let mut events = http.request("GET /api/events", &[&format!("Authorization: Bearer {}", bob.trim())], "");
    assert_eq!(events.status(), 200);
    until_waiting(&mut local, "bob", true);
    data.cli(&["token", "revoke", "bob"]);
    local.send("alice", "too late");
    assert!(!wait.text().contains("too late") && !events.text().contains(r#""messageCount":1"#));
    assert_eq!(http.begin(&bob, None, "list_rooms", json!({})).status(), 401);
    assert_eq!(local.unread("bob"), ["too late"]);

    let listed: Value = serde_json::from_str(&data.cli(&["token", "list", "--json"])).unwrap();
    assert_eq!(pluck(&listed["tokens"], "name"), json!(["pat", "root"]));
    let kept = data.contents() + &data.read("serve.log");
    assert!(kept.contains("request") && !kept.contains(admin.trim()) && !kept.contains("secret"));
    assert_contains(refusal(&mut data.command(&["token", "add", ""]), ""), &["agentName"]);
}

#[test]
fn strangers_and_other_sites_are_kept_out() {
    let data = Data::with_room();
    let http = Http::start(&data, &["--allow-host", "rooms.example"]);
    let token = format!("Authorization: Bearer {}", data.cli(&["token", "add", "bob"]).trim());
    let own_origin = format!("Origin: http://{}", http.address);
    for (request, headers, status) in [
        ("GET /healthz", &[][..], 200),
        ("GET /", &[], 200),
        ("POST /mcp", &[], 401),
        ("GET /api/events", &["Authorization: Bearer guess"], 401),
        ("GET /api/me", &[&token, &own_origin], 200),
        ("GET /api/me", &[&token, "Host: rooms.example", "Origin: https://rooms.example"], 200),
        ("GET /", &["Host: evil.example"], 403),
        ("POST /mcp", &[&token, "Host: evil.example", "Origin: http://evil.example"], 403),
        ("POST /mcp", &[&token, "Origin: http://127.0.0.1:1"], 403),
        ("POST /mcp", &[&token, "Origin: null"], 403),
    ] {
        assert_eq!(http.request(request, headers, "").status(), status, "{request} {headers:?}");
    }
    assert_eq!(http.request("POST /mcp", &[&token], &" ".repeat((8 << 20) + 1)).status(), 413);
    assert_contains(http.request("GET /", &[], "").text(), &["content-security-policy: default-src 'none'"]);

    assert_contains(refusal(&mut data.command(&["serve", "--no-auth", "--listen", "0.0.0.0:0"]), ""), &["loopback"]);
    let open = Http::start(&data, &["--no-auth"]);
    assert_contains(open.begin("none", None, "list_rooms", json!({})).result(), &["messageCount"]);
}

#[cfg(unix)]
#[test]
fn stopping_answers_the_open_waits() {
    let data = Data::with_room();
    let (mut http, token) = (Http::start(&data, &[]), data.cli(&["token", "add", "bob"]));
    let wait = http.begin(&token, None, "wait_for_messages", long_wait());
    until_waiting(&mut data.server(), "bob", true);
    signal(http.child.id(), "TERM");
    assert_contains(wait.result(), &[r#""timedOut":true"#]);
    assert!(http.child.wait().unwrap().success());
}

#[test]
fn waits_leave_room_for_sends() {
    let data = Data::with_room();
    let (token, http) = (data.cli(&["token", "add", "a"]), Http::start(&data, &[]));
    let wait = || http.begin(&token, None, "wait_for_messages", json!({ "roomName": "r", "timeout": 300 }));
    let waits = Vec::from_iter((0..2100).map(|_| wait()));
    let sent = http.begin(&token, None, "send_message", json!({ "roomName": "r", "message": "m" }));
    assert_contains(sent.result(), &[r#""seq":1"#]);
    drop(waits);
}
