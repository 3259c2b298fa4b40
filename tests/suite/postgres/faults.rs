//! The database is killed, restarted and cut off.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use agent_rooms_tests::postgres::*;
use agent_rooms_tests::relay::{Fault, Relay};
use agent_rooms_tests::*;

fn draft(agent: &str, text: &str) -> Value {
    json!({ "agentName": agent, "roomName": "r", "message": text, "idempotencyKey": text })
}

fn behind_a_relay() -> (Relay, Data) {
    let relay = Relay::to(SHARED.port);
    let data = Data::at(url_at(relay.port, &SHARED.database()));
    data.cli(&["create", "r"]);
    (relay, data)
}

#[test]
fn nothing_acknowledged_is_lost_or_stored_twice_through_kills_and_restarts() {
    let cluster = Cluster::start("");
    let data = Data::at(cluster.url(&cluster.database()));
    data.cli(&["create", "r"]);
    let (acknowledged, failures, is_over) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
    let mut reader = data.server();
    reader.call("enter_room", json!({ "agentName": "reader", "roomName": "r" }));
    reader.call("add_tasks", json!({ "agentName": "reader", "roomName": "r", "tasks": [{ "id": "T", "text": "t" }] }));
    reader.call("take_task", json!({ "agentName": "reader", "roomName": "r" }));
    let sent = race(4, |n, start| {
        let mut server = data.server();
        start.wait();
        if n == 0 {
            for is_kill in [true, false, true, true] {
                let before = acknowledged.load(SeqCst);
                eventually("sends go on", || acknowledged.load(SeqCst) > before + 60);
                if is_kill {
                    cluster.kill_server()
                } else {
                    cluster.stop_server()
                }
                cluster.start_server();
            }
            is_over.store(true, SeqCst);
            return Vec::new();
        }
        let mut sent = Vec::new();
        while !is_over.load(SeqCst) {
            let text = format!("{n}-{}", sent.len());
            eventually("the send succeeds", || match server.try_call("send_message", draft(&format!("w{n}"), &text)) {
                Ok(receipt) => {
                    acknowledged.fetch_add(1, SeqCst);
                    sent.push((receipt["seq"].clone(), text.clone()));
                    true
                }
                Err(error) => {
                    assert_contains(error, &["STORAGE_ERROR", &format!("127.0.0.1:{}", cluster.port)]);
                    failures.fetch_add(1, SeqCst);
                    false
                }
            });
        }
        sent
    });
    let mut sent = sent.concat();
    sent.sort_by_key(|(seq, _)| seq.as_u64());
    let stored = data.stored().into_iter().filter(|line| line["agentName"] != "reader");
    assert_eq!(
        Vec::from_iter(stored.map(|line| (line["seq"].clone(), line["message"].as_str().unwrap().into()))),
        sent
    );
    assert!(failures.into_inner() >= 4);
    let read = std::iter::repeat_with(|| reader.unread("reader")).take_while(|mail| !mail.is_empty()).flatten();
    assert!(read.eq(sent.into_iter().map(|(_, text)| text)));
    assert_eq!(reader.call("list_tasks", json!({ "roomName": "r" }))["tasks"][0]["state"], "working");
    assert_contains(data.cli(&["doctor"]), &["index is sound", "commits are flushed"]);
}

#[test]
fn a_commit_whose_answer_is_lost_is_reported_as_open_and_its_repeat_is_stored_once() {
    let (relay, data) = behind_a_relay();
    let mut server = data.server();
    relay.set(Fault::LoseAnswerTo("agent_rooms.post"));
    assert_contains(server.refusal("send_message", draft("a", "once")), &["STORAGE_ERROR", "may still take effect"]);
    relay.set(Fault::None);
    assert_eq!(server.call("send_message", draft("a", "once"))["replayed"], true);
    assert_eq!(server.history(), ["once"]);
}

#[test]
fn a_send_outlasts_one_lost_connection_and_is_stored_once() {
    let (relay, data) = behind_a_relay();
    let mut server = data.server();
    server.send("a", "first");
    for (fault, seq) in [(Fault::CutOnce, 2), (Fault::LoseOneAnswerTo("agent_rooms.post"), 3)] {
        relay.set(fault);
        assert_eq!(server.send("a", "no key")["seq"], seq);
    }
    assert_eq!(server.history(), ["first", "no key", "no key"]);
}

#[test]
fn a_send_that_the_database_refuses_says_truly_whether_it_was_stored() {
    let name = SHARED.database();
    let data = Data::at(SHARED.url(&name));
    data.cli(&["create", "r"]);
    let mut server = data.server();
    server.send("a", "first");
    // Activity is recorded after the commit.
    SHARED.sql(&name, "alter table agent_rooms.signs add check (a = 0) not valid");
    assert_eq!(server.send("b", "stored")["seq"], 2);
    SHARED.sql(&name, "alter table agent_rooms.messages add check (seq < 3)");
    assert_contains(server.refusal("send_message", draft("b", "refused")), &["Nothing was written"]);
    assert_eq!(server.history(), ["first", "stored"]);
}

#[test]
fn a_database_that_falls_silent_is_named_and_is_used_again_when_it_answers() {
    let (relay, data) = behind_a_relay();
    let (mut server, http, token) = (data.server(), Http::start(&data, &[]), data.cli(&["token", "add", "a"]));
    server.send("a", "before");
    relay.set(Fault::Silence);
    let host = format!("127.0.0.1:{}", relay.port);
    let refused = server.begin("send_message", draft("a", "during"));
    assert_eq!(http.request("GET /healthz", &[], "").status(), 503);
    // These two commands only ever meet the silence. The servers must also succeed, so they keep their time-outs.
    let impatient = Data::at(data.url.clone().unwrap()).with_durations(&[("database-connect", 100)]);
    assert_contains(refusal(&mut impatient.command(&["rooms"]), ""), &["cannot connect", &host]);
    let doctor = run(&mut impatient.command(&["doctor"]), "");
    assert_contains(String::from_utf8_lossy(&doctor.stdout), &["PROBLEM  database", &host]);
    assert_eq!(http.begin(&token, None, "list_rooms", json!({})).status(), 503);
    assert_contains(server.try_finish(refused).unwrap().unwrap_err(), &[&host]);
    relay.set(Fault::None);
    eventually("it is healthy", || http.request("GET /healthz", &[], "").status() == 200);
    server.send("a", "after");
    assert_eq!(server.history(), ["before", "after"]);
    assert!(!data.read("serve.log").contains("s3cr"));
}

#[test]
fn a_lost_notice_only_delays_a_wake_or_a_revocation() {
    let (relay, data) = behind_a_relay();
    let data = data.with_durations(&[("poll-beside-notices", 200), ("revocation-check", 50)]);
    relay.set(Fault::Swallow("agent_rooms\0"));
    let (mut bob, http, token) = (data.server(), Http::start(&data, &[]), data.cli(&["token", "add", "eve"]));
    let (wait, mut events) = (
        bob.begin_waiting("bob"),
        http.request("GET /api/events", &[&format!("Authorization: Bearer {}", token.trim())], ""),
    );
    assert_eq!(events.status(), 200);
    data.cli(&["token", "revoke", "eve"]);
    data.server().send("alice", "late");
    assert_eq!(texts(&bob.finish(wait)), ["late"]);
    events.text();
    let doctor = run(&mut data.command(&["doctor"]), "");
    assert_contains(String::from_utf8_lossy(&doctor.stdout), &["PROBLEM  notices"]);
}

/// If a connection has two statements under way, PgBouncer 1.18 in transaction mode can give the second answer to
/// another client.
#[test]
fn a_connection_has_one_statement_under_way_at_a_time() {
    let (relay, data) = behind_a_relay();
    let mut bob = data.server();
    for _ in 0..5 {
        let wait = bob.begin_waiting("bob");
        data.cli(&["--agent", "alice", "send", "r", "@bob hello"]);
        assert_eq!(texts(&bob.finish(wait)), ["@bob hello"]);
    }
    assert_eq!(relay.most_unanswered(), 1);
}

#[test]
fn a_running_server_follows_a_restore_of_its_database() {
    let name = SHARED.database();
    let data = Data::at(SHARED.url(&name));
    data.cli(&["create", "r"]);
    let mut server = data.server();
    server.send("a", "kept");
    stdout(SHARED.client("pg_dump", &name).args(["--format", "custom", "--file"]).arg(data.path("backup")), "");
    server.send("a", "undone");
    assert_eq!(server.history(), ["kept", "undone"]);
    stdout(
        SHARED
            .client("pg_restore", &name)
            .args(["--clean", "--single-transaction", "-d", &name])
            .arg(data.path("backup")),
        "",
    );
    data.server().send("b", "new");
    assert_eq!(server.history(), ["kept", "new"]);
}
