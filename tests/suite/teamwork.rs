//! Claims, attachments, requests and resuming.

use agent_rooms_tests::*;

fn by(agent: &str, mut arguments: Value) -> Value {
    (arguments["agentName"], arguments["roomName"]) = (agent.into(), "r".into());
    arguments
}

#[test]
fn a_lead_and_three_workers_refactor_in_few_calls_and_bytes() {
    let data = Data::with_room();
    let names = ["lead", "w1", "w2", "w3"];
    let mut servers = names.map(|name| data.server_with(&["--agent", name]));
    let (mut calls, mut bytes) = (0, 0);
    let mut call = |server: &mut Client, tool: &str, mut arguments: Value| {
        arguments["roomName"] = "r".into();
        let result = server.call(tool, arguments);
        (calls, bytes) = (calls + 1, bytes + result.to_string().len());
        result
    };
    servers.iter_mut().for_each(|server| drop(call(server, "enter_room", json!({}))));
    call(&mut servers[0], "send_message", json!({ "message": "@all take one of T1, T2, T3", "expectsReply": true }));
    for (n, worker) in servers.iter_mut().enumerate().skip(1) {
        assert_eq!(call(worker, "wait_for_messages", json!({}))["messages"][0]["seq"], 1);
        let task = (1..=3).find(|task| {
            call(worker, "claim", json!({ "keys": [format!("T{task}"), format!("src/m{task}/")] }))["granted"] == true
        });
        assert_eq!(task, Some(n));
    }
    assert_eq!(call(&mut servers[2], "claim", json!({ "keys": ["./src/m1/lib.rs"] }))["conflicts"][0]["heldBy"], "w1");

    let diff = "+ one changed line of a module, fifty bytes long.\n".repeat(400);
    let post =
        json!({ "message": "done, please review", "replyTo": 1, "attachment": diff, "attachmentName": "m.diff" });
    servers[1..3].iter_mut().for_each(|worker| drop(call(worker, "send_message", post.clone())));
    let overheard = call(&mut servers[3], "wait_for_messages", json!({}));
    assert_eq!(texts(&overheard).len(), 2);
    assert!(
        overheard["messages"].as_array().unwrap().iter().all(|message| message.to_string().len() < 300),
        "{overheard}"
    );

    servers[3] = data.server_with(&["--agent", "w3"]);
    let resumed = call(&mut servers[3], "catch_up", json!({}))["rooms"][0].take();
    assert_eq!((&resumed["requestsToYou"][0]["seq"], &resumed["claims"][0]["key"]), (&json!(1), &json!("T3")));
    call(&mut servers[3], "send_message", post);
    assert_eq!(texts(&call(&mut servers[0], "wait_for_messages", json!({ "replyTo": 1 }))).len(), 3);
    assert_eq!(call(&mut servers[0], "read_attachment", json!({ "message": 2 }))["text"], diff);
    assert_eq!(call(&mut servers[0], "catch_up", json!({}))["rooms"][0]["requestsFromYou"], json!([]));

    call(&mut servers[0], "send_message", json!({ "message": "@all STOP, wrong branch" }));
    let busy = json!({ "session_id": "s", "hook_event_name": "PostToolUse", "tool_name": "Edit" }).to_string();
    let told = names[1..].iter().map(|name| stdout(&mut data.command(&["--agent", name, "hook", "claude"]), &busy));
    let told: usize = told.inspect(|text| assert_contains(text, &["STOP, wrong branch"])).map(|text| text.len()).sum();
    servers[1..]
        .iter_mut()
        .for_each(|worker| assert_eq!(call(worker, "release", json!({}))["released"].as_array().unwrap().len(), 2));
    println!("{calls} calls, {} bytes", bytes + told);
    assert!(calls <= 40 && bytes + told <= 40_000);
}

#[test]
fn each_of_two_hundred_keys_has_one_winner_among_eight_processes() {
    let data = Data::with_room();
    let wins = race(8, |n, start| {
        let mut server = data.server();
        let claim = |key| {
            (start.wait(), server.call("claim", by(&format!("a{n}"), json!({ "keys": [key] })))["granted"] == true).1
        };
        (0..200).map(claim).collect::<Vec<_>>()
    });
    assert!((0..200).all(|key| wins.iter().filter(|won| won[key]).count() == 1));
    assert!(data.server().history().is_empty(), "claims write nothing to the log");
}

#[test]
fn a_path_covers_what_is_below_it_however_it_is_spelled() {
    let data = Data::with_room();
    let mut server = data.server();
    let mut claim = |agent, keys: Value| server.call("claim", by(agent, json!({ "keys": keys })))["granted"] == true;
    assert!(claim("a", json!(["src/net/"])) && claim("a", json!("src/net")));
    for key in ["src", "./src//net/tcp.rs", r"src\net\a", "lib/../src/net", "src/**", "SRC/Net", "."] {
        assert!(!claim("b", json!(["free", key])), "{key}");
    }
    assert!(claim("c", json!(["free", "src/net2", "src2/"])));
    assert_contains(data.cli(&["who", "r"]), &["free, src/net2, src2/"]);
    server.call("leave_room", by("a", json!({})));
    assert_eq!(server.call("claim", by("b", json!({ "keys": ["src/net"] })))["granted"], true);
    for unclear in
        [json!(["/home/me/repo/src"]), json!([r"C:\repo"]), json!(["~/repo"]), json!(["../other"]), json!("T1, T2")]
    {
        assert_contains(server.refusal("claim", by("b", json!({ "keys": unclear }))), &["VALIDATION_ERROR", "keys"]);
    }
    assert_contains(server.refusal("claim", by("b", json!({ "keys": ["x"], "ttl": -1 }))), &["ttl"]);
}

#[test]
fn one_idempotency_key_from_racing_processes_stores_one_message() {
    let data = Data::with_room();
    let receipts = race(3, |_, start| {
        let mut server = data.server();
        let send = |key| {
            (
                start.wait(),
                server.call(
                    "send_message",
                    by("a", json!({ "message": "m", "idempotencyKey": key, "attachment": "kept once" })),
                ),
            )
                .1
        };
        (0..50).map(send).collect::<Value>()
    });
    assert!(receipts.iter().all(|each| pluck(each, "messageId") == pluck(&data.stored().into(), "id")));
    assert_eq!(json!(receipts).to_string().matches("replayed").count(), 100);
    assert_eq!(data.contents().matches("kept once").count(), 50);

    data.append((0..9950).map(|n| line(n, "m")).collect::<String>());
    let draft = |agent| by(agent, json!({ "message": "m", "idempotencyKey": 0 }));
    assert_eq!(
        [data.server().call("send_message", draft("a")), data.server().call("send_message", draft("b"))]
            .map(|receipt| receipt["seq"].clone()),
        [1, 10_001]
    );
}

#[test]
fn a_request_stays_open_for_each_agent_until_it_replies() {
    let data = Data::with_room();
    let mut server = data.server();
    server.call("send_message", by("lead", json!({ "message": "@ann @Bob ready?", "expectsReply": true })));
    server.send("ann", "@lead unrelated");
    let reply = server.call("send_message", by("bob", json!({ "message": "yes", "replyTo": "#1" })));
    server.call("send_message", by("ann", json!({ "message": "good for you", "replyTo": reply["messageId"] })));
    let mut open = |agent, list: &str| server.call("catch_up", by(agent, json!({})))["rooms"][0][list].take();
    assert_eq!(open("lead", "requestsFromYou")[0]["waitingFor"], json!(["ann"]));
    assert_eq!([pluck(&open("ann", "requestsToYou"), "seq"), open("bob", "requestsToYou")], [json!([1]), json!([])]);
    assert_eq!(
        pluck(&server.call("get_messages", by("x", json!({ "thread": 3 })))["messages"], "seq"),
        json!([4, 3, 1])
    );

    assert_eq!(texts(&server.call("wait_for_messages", by("lead", json!({ "replyTo": 1 })))), ["yes"]);
    assert_eq!(server.unread("lead"), ["@lead unrelated", "good for you"]);
}

#[test]
fn catch_up_stays_small_and_shows_what_was_already_read() {
    let data = Data::empty();
    let mut server = data.server();
    for room in 0..40 {
        server.call("create_room", json!({ "roomName": room }));
        let keys: Vec<_> = (0..100).map(|key| format!("{key}/{}", "語".repeat(290))).collect();
        server.call("claim", json!({ "agentName": "bob", "roomName": room, "keys": keys, "note": "語".repeat(200) }));
        for _ in 0..12 {
            let message = format!("@bob do this in {room} {}", "語".repeat(900));
            server.call(
                "send_message",
                json!({ "agentName": "lead", "roomName": room, "message": message, "expectsReply": true }),
            );
        }
    }
    server.call("wait_for_messages", json!({ "agentName": "bob", "roomName": "39" }));
    for query in [json!({ "agentName": "bob" }), json!({ "agentName": "bob", "roomName": "39" })] {
        let digest = server.call("catch_up", &query);
        assert!(digest.to_string().len() <= 6000 && digest["truncated"] == true);
        assert_contains(digest.to_string(), &["@bob do this in 39"]);
        assert_eq!(server.call("catch_up", &query), digest);
    }
}

#[test]
fn attachments_page_travel_and_go_with_a_clear() {
    let (data, other) = (Data::with_room(), Data::with_room());
    let text = "\u{feff}語\t\"line\"\r\n".repeat(60_000);
    stdout(&mut data.command(&["send", "r", "review", "--attach", "-"]), &text);
    data.write("notes.md", "short");
    data.cli(&["send", "r", "more", "--attach", "notes.md", "--reply-to", "1"]);
    std::fs::remove_file(data.path("notes.md")).unwrap();
    assert_contains(data.cli(&["read", "r"]), &["(reply to #1) (attached: notes.md, 1 lines): more"]);
    assert!(data.cli(&["call", "read_attachment", r#"{"roomName":"r","message":1}"#]).len() <= 24_000);

    other.cli(&["send", "r", "already here"]);
    stdout(&mut other.command(&["import", "r", "-"]), data.cli(&["export", "r"]));
    assert!(other.cli(&["read", "r", "--attachment", "2"]) == text);
    assert_eq!(other.stored()[2]["replyTo"], 2);

    other.cli(&["create", "raw"]);
    let without_texts =
        data.stored().into_iter().map(|mut line| (line["attachmentText"].take(), format!("{line}\n")).1);
    let raw = run(&mut other.command(&["import", "raw", "-"]), String::from_iter(without_texts));
    assert_contains(String::from_utf8(raw.stderr).unwrap(), &["2 attachment(s) were not in the file"]);

    let attach = |bytes: &[u8]| run(&mut data.command(&["send", "r", "m", "--attach", "-"]), bytes);
    assert!(attach(&[b'x'; 1 << 20]).status.success());
    for (bytes, cause) in
        [(vec![b'x'; (1 << 20) + 1], "1 MiB"), ("語".repeat(9 << 20).into(), "1 MiB"), (vec![0xff], "UTF-8")]
    {
        assert_contains(String::from_utf8(attach(&bytes).stderr).unwrap(), &[cause]);
    }
    data.append(line(9, "m").replace('}', r#","attachment":{"name":"n","bytes":1,"lines":1,"file":"../room.json"}}"#));
    assert_contains(refusal(&mut data.command(&["read", "r", "--attachment", "4"]), ""), &["missing"]);
    data.server().call("clear_room_messages", json!({ "roomName": "r", "confirm": true }));
    assert!(!data.contents().contains("short"));
}
