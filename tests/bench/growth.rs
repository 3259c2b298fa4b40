//! Uneven data at two sizes, the second ten times the first. A call's cost should follow what it returns.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use agent_rooms_tests::*;

use crate::measure::*;

/// How many times longer a call may take at ten times the size, if its reply stays the same.
const FLAT: f64 = 1.5;
/// The same limit for a call whose reply grows with the size.
const LINEAR: f64 = 12.0;

type Times = Vec<(&'static str, f64)>;
/// Sets a case up at a size, and returns a function that measures it once.
type Case = fn(&Subject, usize) -> Measure;
type Measure = Box<dyn FnMut() -> Times>;

/// The two sizes take turns, so that a change in the machine's speed affects both alike.
const ROUNDS: usize = 5;

pub fn all(subject: &Subject, figures: &mut Figures) {
    let cases: [(&str, usize, f64, Case); 5] = [
        ("messages", 100_000, FLAT, uneven_history),
        ("rooms", 100, FLAT, many_rooms),
        ("rooms", 1000, FLAT, many_rooms),
        ("members", 200, LINEAR, many_members),
        ("waiters", 200, LINEAR, waits_that_time_out_together),
    ];
    for (unit, size, most, case) in cases.into_iter().filter(|_| subject.is_ours) {
        let mut sizes = [case(subject, size), case(subject, size * 10)];
        let rounds = [(); ROUNDS].map(|()| sizes.each_mut().map(|measure| measure()));
        for (at, (name, _)) in rounds[0][0].iter().enumerate() {
            let [small, large] = [0, 1].map(|size| middle(rounds.iter().map(|round| round[size][at].1).collect()));
            figures.add(format!("{name}, {size} {unit}, ms"), small);
            figures.add(format!("{name}, {} {unit}, ms", size * 10), large);
            let verdict = if large / small > most { ", MISSED" } else { "" };
            figures.add(format!("{name}, times longer (at most {most}{verdict})"), large / small);
        }
    }
}

fn quiet_hook(data: &Data, agent: &str) -> f64 {
    let event = json!({ "session_id": agent, "hook_event_name": "PostToolUse", "tool_name": "Bash" }).to_string();
    let run = || assert_eq!(stdout(&mut data.command(&["--agent", agent, "hook", "claude"]), &event), "");
    median(11, || timed(run).1)
}

/// 200 senders. One message in ten mentions three names, and the rest `main`, which a 64-way hash files with `bob`.
fn uneven_history(subject: &Subject, size: usize) -> Measure {
    let data = subject.data();
    let mut server = subject.member(&data, "bob");
    (0..200).for_each(|n| drop(server.call("enter_room", json!({ "agentName": format!("s{n}"), "roomName": "r" }))));
    let mut log = BufWriter::new(File::create(data.log()).unwrap());
    for n in 0..size {
        let (text, sender) = (if n % 10 == 0 { "@ann @ben @cy look" } else { "@main merged" }, n % 200);
        let at = "2025-01-01T00:00:00.000Z";
        writeln!(log, r#"{{"id":"{n}","agentName":"s{sender}","message":"{text}","timestamp":"{at}"}}"#).unwrap();
    }
    log.into_inner().unwrap().sync_all().unwrap();
    let mentions = json!({ "agentName": "bob", "roomName": "r", "mentionsOnly": true, "timeout": 0 });
    Box::new(move || {
        let mut time = |tool, check: fn(&Value) -> bool| {
            median(40, || (server.send("s0", "tick"), timed(|| assert!(check(&server.call(tool, &mentions)))).1).1)
        };
        vec![
            ("A filtered wait", time("wait_for_messages", |mail| mail["timedOut"] == true)),
            ("A page of mentions", time("get_messages", |page| page["count"] == 0)),
            ("list_room_users", time("list_room_users", |list| list["users"][1]["messageCount"].as_u64() >= Some(500))),
            ("A send", median(40, || timed(|| assert!(server.send("bob", "m")["seq"].is_u64())).1)),
            ("A hook", quiet_hook(&data, "bob")),
        ]
    })
}

fn many_rooms(subject: &Subject, size: usize) -> Measure {
    let data = subject.data();
    drop(subject.member(&data, "bob"));
    for room in 1..size {
        data.write(&format!("rooms/{room}/messages.jsonl"), line(room, "m"));
        data.write(&format!("rooms/{room}/.state/members.jsonl"), "{\"name\":\"other\"}\n");
    }
    // An agent's list of rooms is kept only once the directory has been still for a second.
    quiet_hook(&data, "bob");
    std::thread::sleep(Duration::from_millis(1100));
    Box::new(move || vec![("A hook of an agent in one room", quiet_hook(&data, "bob"))])
}

/// A room with `size` members, and half as many open requests to `@all`.
fn many_members(subject: &Subject, size: usize) -> Measure {
    let data = subject.data();
    let mut server = subject.start(&data);
    (0..size).for_each(|n| drop(server.call("enter_room", json!({ "agentName": format!("m{n}"), "roomName": "r" }))));
    let requests = vec![json!({ "message": "@all ready?", "expectsReply": true }); size / 2];
    server.call("send_messages", json!({ "agentName": "m0", "roomName": "r", "messages": requests }));
    Box::new(move || {
        // The directory must last as long as its server.
        let _data = &data;
        let mut catch_up = |agent, list| {
            let mut digest = || server.call("catch_up", json!({ "agentName": agent }));
            median(25, || timed(|| assert!(digest()["rooms"][0][list][0].is_object())).1)
        };
        vec![
            ("catch_up of one who is asked", catch_up("m1", "requestsToYou")),
            ("catch_up of one who asks", catch_up("m0", "requestsFromYou")),
        ]
    })
}

fn begin_waits(http: &Http, count: usize, seconds: impl Fn() -> f64) -> Vec<Response> {
    let wait = |n| json!({ "agentName": format!("w{n}"), "roomName": "r", "timeout": seconds() });
    (0..count).map(|n| http.begin("", None, "wait_for_messages", wait(n))).collect()
}

fn waits_that_time_out_together(subject: &Subject, size: usize) -> Measure {
    let data = subject.data();
    let http = Http::start(&data, &["--no-auth"]);
    Box::new(move || {
        let _data = &data;
        let deadline = std::time::Instant::now() + Duration::from_millis(1000 + 4 * size as u64);
        let waits = begin_waits(&http, size, || (deadline - std::time::Instant::now()).as_secs_f64());
        waits.into_iter().for_each(|wait| assert_contains(wait.result(), &[r#""timedOut":true"#]));
        vec![("Waits that time out together, until the last is answered", deadline.elapsed().as_secs_f64() * 1000.0)]
    })
}

pub fn busy_server(subject: &Subject, figures: &mut Figures) {
    const SEARCHERS: usize = 8;
    if !subject.is_ours {
        return;
    }
    let data = subject.data();
    crate::history::write_log(&data.log(), 1_000_000);
    data.cli(&["create", "aside"]);
    data.cli(&["status"]);
    let (http, is_over) = (Http::start(&data, &["--no-auth"]), AtomicBool::new(false));
    let call = |tool, arguments| http.begin("", None, tool, arguments).result();
    let send = |room: &str| {
        let draft = json!({ "agentName": "a", "roomName": room, "message": "m" });
        median(200, || timed(|| assert_contains(call("send_message", draft.clone()), &["messageId"])).1)
    };
    figures.add("A send over HTTP, ms", send("r"));
    let searchers_started = Barrier::new(SEARCHERS + 1);
    std::thread::scope(|scope| {
        for n in 0..SEARCHERS {
            let (call, is_over, searchers_started) = (&call, &is_over, &searchers_started);
            scope.spawn(move || {
                let query = json!({ "query": format!("absent{n}") });
                let first = call("search_messages", query.clone());
                searchers_started.wait();
                assert_contains(first, &[r#""count":0"#]);
                while !is_over.load(Ordering::Relaxed) {
                    assert_contains(call("search_messages", query.clone()), &[r#""count":0"#]);
                }
            });
        }
        searchers_started.wait();
        figures.add(format!("A send over HTTP beside {SEARCHERS} searches, ms"), send("r"));
        is_over.store(true, Ordering::Relaxed);
    });
    let (_waits, mut observer) = (begin_waits(&http, 2048, || 600.0), subject.start(&data));
    let last = json!({ "roomName": "r", "offset": 2048 });
    eventually("everyone waits", || observer.call("list_room_users", &last)["users"][0].is_object());
    figures.add("A send over HTTP beside 2048 waits, ms", send("aside"));
}
