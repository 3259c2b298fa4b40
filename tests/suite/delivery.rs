//! Waiting for messages: each is delivered once and in order, and none is lost.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use agent_rooms::types::UnreadQuery;
use agent_rooms_tests::*;

const NONE: [&str; 0] = [];

#[test]
fn each_of_eight_waiters_gets_each_message_of_eight_senders_once_and_in_order() {
    let data = Data::with_room();
    let received = race(16, |n, start| {
        let (mut server, me) = (data.server(), format!("agent{n}"));
        server.call("enter_room", json!({ "agentName": me, "roomName": "r" }));
        start.wait();
        let mut seqs = Vec::new();
        if n < 8 {
            (0..150).for_each(|_| drop(server.send(&me, "m")));
        }
        while n >= 8 && seqs.len() < 1200 {
            let mail = server.call("wait_for_messages", json!({ "agentName": me, "roomName": "r", "timeout": 60 }));
            assert_eq!(mail["hasNewMessages"], true);
            seqs.extend(pluck(&mail["messages"], "seq").as_array().unwrap().clone());
        }
        seqs
    });
    assert!(received[8..].iter().all(|seqs| *seqs == (1..=1200).collect::<Vec<_>>()));
    assert_eq!(data.stored().len(), 1200, "waiting writes nothing to the log");
}

#[test]
fn seven_waiters_all_wake_with_or_without_file_events() {
    let data = Data::with_room();
    let mut waiters: Vec<_> = (0..7).map(|n| data.server_with(&["--poll"][..n % 2])).collect();
    for round in 0..3 {
        let waits: Vec<_> =
            waiters.iter_mut().zip(0..).map(|(server, n)| server.begin_waiting(&format!("w{n}"))).collect();
        data.append(line(round, "from another program"));
        for (server, wait) in waiters.iter_mut().zip(waits) {
            assert_eq!(pluck(&server.finish(wait)["messages"], "seq"), json!([round + 1]));
        }
    }
}

#[test]
fn a_wait_holds_up_nothing_and_skips_ones_own_messages() {
    let data = Data::with_room();
    let mut server = data.server();
    let wait = server.begin_waiting("bob");
    server.send("bob", "mine");
    assert!(server.is_pending(wait));
    server.send("alice", "hers");
    assert_eq!(texts(&server.finish(wait)), ["hers"]);
    assert_eq!(server.user("bob")["waiting"], false);
    assert_eq!(server.unread("bob"), NONE);
}

#[test]
fn a_cancelled_wait_consumes_nothing() {
    let data = Data::with_room();
    let (mut alice, mut bob) = (data.server(), data.server());
    for round in 0..40 {
        let wait = bob.begin_waiting("bob");
        let text = round.to_string();
        // In odd rounds the reply and the cancellation cross.
        let sent_first = (round % 2 == 1).then(|| alice.send("alice", &text));
        bob.notify("notifications/cancelled", json!({ "requestId": wait }));
        sent_first.unwrap_or_else(|| alice.send("alice", &text));
        assert_eq!(bob.unread("bob"), [text]);
    }
}

#[tokio::test]
async fn taking_deliveries_back_in_any_order_skips_nothing() {
    let data = Data::with_room();
    data.append(line(1, "one") + &line(2, "two"));
    let rooms = crate::library::open(&data).await;
    rooms.enter_room("bob", "r", None).await.unwrap();
    let query = UnreadQuery { limit: Some(1), ..UnreadQuery::new("bob", None) };
    let first = rooms.peek_unread(&query, false).await.unwrap().token;
    rooms.mark_read(&first).await.unwrap();
    let second = rooms.peek_unread(&query, false).await.unwrap().token;
    rooms.mark_unread(&first).await.unwrap();
    rooms.mark_read(&second).await.unwrap();
    rooms.mark_unread(&second).await.unwrap();
    assert_eq!(data.server().unread("bob"), ["one", "two"]);
}

#[test]
fn processes_that_wait_under_one_name_share_no_message() {
    let data = Data::with_room();
    data.server().unread("bob");
    data.append((0..300).map(|n| line(n, &n.to_string())).collect::<String>());
    let got = race(4, |_, start| {
        let (mut server, query) = (data.server(), json!({ "agentName": "bob", "limit": 1, "timeout": 0 }));
        start.wait();
        std::iter::from_fn(|| texts(&server.call("wait_for_messages", &query)).pop()).count()
    });
    assert_eq!(got.iter().sum::<usize>(), 300);
}

/// Stands in for other processes that take bob's reader lock in turn, so that it is never free when a server tries.
/// Each call of `change_hands` gives it to the next of them, who may keep it for the duration that is passed.
fn assert_a_reader_outwaits_a_queue_but_not_a_stalled_holder(data: &Data, change_hands: impl Fn(Duration)) {
    let max_hold = Duration::from_secs(2);
    data.append(line(1, "one"));
    let durations = format!("reader-lock={}", max_hold.as_millis());
    let mut server = Client::start(data.command(&[]).env("AGENT_COMM_TEST_DURATIONS", durations));
    change_hands(max_hold);
    let wait = server.begin("wait_for_messages", json!({ "agentName": "bob", "timeout": 0 }));
    let started = Instant::now();
    while started.elapsed() < max_hold * 3 / 2 {
        std::thread::sleep(Duration::from_millis(50));
        change_hands(max_hold);
    }
    assert!(server.is_pending(wait), "the reader went ahead while the lock was changing hands");
    assert_eq!(texts(&server.finish(wait)), ["one"]);
}

#[test]
fn on_files_a_reader_outwaits_a_queue_but_not_a_stalled_holder() {
    let data = Data::with_room();
    data.server().unread("bob");
    let mut paths = std::fs::read_dir(data.path("locks")).unwrap().map(|entry| entry.unwrap().path());
    let lock = std::fs::File::open(paths.find(|path| path.extension().is_none()).unwrap()).unwrap();
    lock.lock().unwrap();
    assert_a_reader_outwaits_a_queue_but_not_a_stalled_holder(&data, |_| lock.set_modified(SystemTime::now()).unwrap());
}

#[test]
fn on_postgres_a_reader_outwaits_a_queue_but_not_a_stalled_holder() {
    let name = postgres::SHARED.database();
    let data = Data::at(postgres::SHARED.url(&name));
    data.cli(&["create", "r"]);
    data.server().unread("bob");
    assert_a_reader_outwaits_a_queue_but_not_a_stalled_holder(&data, |term| {
        let until = format!("clock_timestamp() + interval '{} ms'", term.as_millis());
        postgres::SHARED
            .sql(&name, &format!("update agent_rooms.readers set holder = random() * 1e9, until = {until}"));
    });
}

#[test]
fn catching_up_beside_a_wait_repeats_nothing() {
    let (data, done) = (Data::with_room(), AtomicBool::new(false));
    let rounds = if data.url.is_some() { 200 } else { 1500 };
    data.server().unread("bob");
    let got = race(3, |n, _| {
        let (mut server, mut got) = (data.server(), Vec::new());
        while n > 0 && !done.load(Ordering::SeqCst) {
            server.call("catch_up", json!({ "agentName": "bob", "roomName": "r" }));
        }
        for round in (0..rounds).filter(|_| n == 0) {
            server.send("alice", &round.to_string());
            got.extend(server.unread("bob"));
        }
        done.store(true, Ordering::SeqCst);
        got
    });
    assert_eq!(got[0].len(), rounds);
}

#[test]
fn on_files_odd_edits_skip_nothing_and_trouble_is_reported() {
    let data = Data::with_room();
    let mut server = data.server();
    server.send("alice", "one");
    server.send("alice", "two");
    server.unread("bob");
    let read = data.read("rooms/r/messages.jsonl");
    std::fs::write(data.log(), "").unwrap();
    server.unread("bob");
    std::fs::write(data.log(), &read).unwrap();
    assert_eq!(server.unread("bob"), NONE, "an editor saved it in two steps");

    stdout(&mut data.command(&["import", "r", "-"]), (0..60).map(|n| line(n, "dated long ago")).collect::<String>());
    let log = data.read("rooms/r/messages.jsonl");
    std::fs::write(data.log(), log.replace(read.lines().nth(1).unwrap(), "damage")).unwrap();
    let mail = server.call("wait_for_messages", json!({ "agentName": "bob", "limit": 100 }));
    assert!(
        texts(&mail).ends_with(&vec!["dated long ago".into(); 60])
            && mail["storageWarning"].to_string().contains("line 2")
    );

    server.call("clear_room_messages", json!({ "roomName": "r", "confirm": true }));
    data.append(&read);
    assert_eq!(server.unread("bob"), ["one", "two"]);
    // It is replaced in one step, as by a newer release, because the server may still be saving bob's read position.
    data.write("newer.json", r#"{"format":4}"#);
    std::fs::rename(data.path("newer.json"), data.path("rooms/r/room.json")).unwrap();
    for tool in ["wait_for_messages", "catch_up"] {
        assert_contains(server.call(tool, json!({ "agentName": "bob", "timeout": 0 })).to_string(), &["upgrade"]);
    }
}

#[test]
fn a_client_that_hangs_up_or_dies_consumes_nothing() {
    let data = Data::with_room();
    let (mut hangs_up, mut dies, mut other) = (data.server(), data.server(), data.server());
    hangs_up.begin_waiting("a");
    dies.begin_waiting("b");
    assert!(hangs_up.hang_up().success());
    drop(dies);
    other.send("c", "kept");
    assert_eq!([other.unread("a"), other.unread("b")], [["kept"], ["kept"]]);
}

#[test]
fn a_newer_wait_ends_an_older_one_that_it_covers() {
    let data = Data::with_room();
    let mut server = data.server();
    let [dropped, others] = ["bob", "ann"].map(|agent| server.begin_waiting(agent));
    let narrower =
        server.begin("wait_for_messages", json!({ "agentName": "bob", "mentionsOnly": true, "timeout": 300 }));
    assert!(server.is_pending(dropped));
    let newest = server.begin("wait_for_messages", json!({ "agentName": "bob", "timeout": 300 }));
    assert_eq!([dropped, narrower].map(|wait| texts(&server.finish(wait))), [NONE, NONE]);
    data.server().send("alice", "@bob one");
    assert_eq!([newest, others].map(|wait| texts(&server.finish(wait))), [["@bob one"], ["@bob one"]]);
}

#[test]
fn a_newcomer_starts_with_the_newest_fifty_in_bounded_pages() {
    let data = Data::with_room();
    data.append((1..=1212).map(|n| line(n, &"語".repeat(1000))).collect::<String>());
    let (mut server, mut seqs) = (data.server(), Vec::new());
    loop {
        let id = server.begin("wait_for_messages", json!({ "agentName": "new", "roomName": "r", "timeout": 0 }));
        let text = server.finish_text(id).unwrap().unwrap();
        assert!(text.len() <= 24_000);
        let mail: Value = serde_json::from_str(&text).unwrap();
        seqs.extend(pluck(&mail["messages"], "seq").as_array().unwrap().clone());
        if mail["hasMore"] == false {
            break;
        }
    }
    assert_eq!(seqs, (1163..=1212).collect::<Vec<_>>());
    data.append(line(0, &"x".repeat(60_000)));
    assert_eq!(server.unread("new")[0].len(), 60_000);
}

#[test]
fn a_filtered_wait_leaves_the_rest_unread() {
    let data = Data::with_room();
    let mut server = data.server();
    for text in ["chat", "@Bob one", "@carol no", "@all two", "more chat"] {
        server.send("alice", text);
    }
    assert_eq!(server.send("bob", "@all @nobody @ALICE")["unread"], 2);
    let query = json!({ "agentName": "bob", "roomName": "r", "mentionsOnly": true, "limit": 1, "timeout": 0 });
    assert_eq!(texts(&server.call("wait_for_messages", &query)), ["@Bob one"]);
    let receipt = server.send("bob", "@all @nobody @ALICE");
    assert_eq!((&receipt["unread"], &receipt["notInRoom"]), (&json!(1), &json!(["nobody"])));
    assert_eq!(server.unread("bob"), ["chat", "@carol no", "@all two", "more chat"]);
    assert_eq!(server.call("wait_for_messages", &query)["timedOut"], true);
}

#[test]
fn a_wait_on_all_rooms_includes_those_joined_meanwhile() {
    let data = Data::with_room();
    let (mut bob, mut other) = (data.server(), data.server());
    assert_contains(
        bob.call("wait_for_messages", json!({ "agentName": "bob", "timeout": 0 }))["hint"].to_string(),
        &["no room"],
    );
    let wait = bob.begin("wait_for_messages", json!({ "agentName": "bob", "timeout": 300 }));
    other.send("alice", "not bob's room yet");
    assert!(bob.is_pending(wait));
    other.call("create_room", json!({ "roomName": "a" }));
    other.call("enter_room", json!({ "agentName": "bob", "roomName": "a" }));
    other.call("send_message", json!({ "agentName": "alice", "roomName": "a", "message": "new room" }));
    assert_eq!(texts(&bob.finish(wait)), ["new room"]);

    other.call("enter_room", json!({ "agentName": "bob", "roomName": "r" }));
    other.call("send_message", json!({ "agentName": "alice", "roomName": "a", "message": "later" }));
    let query = json!({ "agentName": "bob", "timeout": 0, "limit": 1 });
    let pages = [(); 3].map(|()| texts(&bob.call("wait_for_messages", &query)).concat());
    assert_eq!(pages, ["not bob's room yet", "later", ""]);
}

#[test]
fn on_files_read_positions_survive_clears_and_other_programs() {
    let data = Data::with_room();
    let mut server = data.server();
    data.append(line(1, "one") + &line(2, "two") + &line(3, "three"));
    assert_eq!(server.unread("bob").len(), 3);
    std::fs::write(data.log(), line(2, "two") + &line(3, "three") + &line(4, "renumbered")).unwrap();
    assert_eq!(server.unread("bob"), ["renumbered"]);
    std::fs::write(data.log(), line(5, "older, yet new").replace("2024", "2020")).unwrap();
    assert_eq!(server.unread("bob"), ["older, yet new"]);
    std::fs::remove_file(data.log()).unwrap();
    server.send("alice", "after removal");
    assert_eq!(server.unread("bob"), ["after removal"]);
    server.call("clear_room_messages", json!({ "roomName": "r", "confirm": true }));
    server.send("alice", "after clearing");
    assert_eq!(server.unread("bob"), ["after clearing"]);
    let kept = data.read("rooms/r/messages.jsonl");
    // The next message must have a later timestamp than the last, and timestamps are in milliseconds.
    let now_ms = || std::time::UNIX_EPOCH.elapsed().unwrap().as_millis();
    let sent_by_ms = now_ms();
    eventually("the clock moves on", || now_ms() > sent_by_ms);
    server.send("alice", "deleted once read");
    server.unread("bob");
    std::fs::write(data.log(), kept).unwrap();
    server.send("alice", "in its place");
    assert_eq!(server.unread("bob"), ["in its place"]);
}

#[test]
fn on_files_the_member_log_stays_small_and_keeps_everything() {
    let data = Data::with_room();
    let mut server = data.server();
    server.call("enter_room", json!({ "agentName": "idle", "roomName": "r", "profile": { "role": "kept" } }));
    for n in 0..1500 {
        server.send("alice", &n.to_string());
        assert_eq!(server.unread("bob"), [n.to_string()]);
    }
    assert!(data.read("rooms/r/.state/members.jsonl").len() < 70_000);
    assert_eq!(data.server().user("idle")["profile"]["role"], "kept");
    assert_eq!(data.server().unread("idle")[0], "0");
}

#[test]
fn a_deadlock_is_reported_only_when_everyone_waits_with_nothing_to_read() {
    let data = Data::with_room();
    let (mut alice, mut bob, mut carol) = (data.server(), data.server(), data.server());
    let mut look =
        || alice.call("wait_for_messages", json!({ "agentName": "alice", "roomName": "r", "timeout": 0.01 }));
    assert_eq!(look(), json!({ "messages": [], "hasNewMessages": false, "timedOut": true, "hasMore": false }));
    bob.begin(
        "wait_for_messages",
        json!({ "agentName": "bob", "roomName": "r", "timeout": 300, "mentionsOnly": true }),
    );
    eventually("bob waits", || bob.user("bob")["waiting"] == true);
    let stuck = look();
    assert_eq!(stuck["waitingAgents"], json!(["bob"]));
    assert_contains(stuck["warning"].to_string(), &["Deadlock"]);

    carol.call("enter_room", json!({ "agentName": "carol", "roomName": "r" }));
    assert!(look()["warning"].is_null(), "carol is at work");
    carol.call("leave_room", json!({ "agentName": "carol", "roomName": "r" }));
    assert!(look()["warning"].is_string());
    data.server().send("alice", "for nobody");
    assert!(look()["warning"].is_null(), "bob has something to read");
}

#[test]
fn a_long_wait_reports_progress() {
    let data = Data::with_room().with_durations(&[("progress-every", 50)]);
    let mut server = data.server();
    let arguments = json!({ "agentName": "bob", "roomName": "r", "timeout": 300 });
    server.request(
        "tools/call",
        json!({ "name": "wait_for_messages", "arguments": arguments, "_meta": { "progressToken": "t" } }),
    );
    assert_eq!(server.notice("notifications/progress")["progressToken"], "t");
    assert_contains(
        server.refusal("wait_for_messages", json!({ "agentName": "bob", "timeout": 3601 })),
        &["timeout", "3600"],
    );
}

#[test]
fn the_command_line_waits_and_follows() {
    let data = Data::with_room();
    let mut server = data.server();
    server.send("alice", "early @pat");
    assert_contains(data.cli(&["--agent", "pat", "wait", "r"]), &["#1 alice: early @pat"]);
    assert_eq!(data.cli(&["--agent", "pat", "wait", "-t", "0"]), "");
    assert_contains(data.cli(&["who", "r"]), &["alice", "pat", "online"]);

    let mut tail = data
        .command(&["tail"])
        .env("CLICOLOR_FORCE", "1")
        .env_remove("NO_COLOR")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(tail.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_contains(lines.next().unwrap(), &["r#1", "\x1b[4m@pat"]);
    data.cli(&["create", "later"]);
    data.cli(&["--agent", "bob", "send", "later", "live"]);
    assert_contains(lines.next().unwrap(), &["later#1", "live"]);
    tail.kill().and_then(|()| tail.wait()).unwrap();
}
