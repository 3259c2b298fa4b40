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
    compare(subject, figures, &cases);
}

/// What a wait costs, whether it is for a task, for mail in any room, or for keys.
pub fn waits(subject: &Subject, figures: &mut Figures) {
    let cases: [(&str, usize, f64, Case); 3] = [
        ("tasks", 1000, LINEAR, tasks_that_wait_for_paths),
        ("rooms", 300, FLAT, wait_among_many_rooms),
        ("rooms", 300, LINEAR, wait_after_a_new_room),
    ];
    compare(subject, figures, &cases);
    if subject.is_ours {
        waiting_claims("on files", Data::on_files(), figures);
        waiting_claims("on PostgreSQL", Data::on_postgres(), figures);
    }
}

fn compare(subject: &Subject, figures: &mut Figures, cases: &[(&str, usize, f64, Case)]) {
    for &(unit, size, most, case) in cases.iter().filter(|_| subject.is_ours) {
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

/// `bob` is in one of the rooms.
fn with_rooms(subject: &Subject, size: usize) -> Data {
    let data = subject.data();
    drop(subject.member(&data, "bob"));
    for room in 1..size {
        data.write(&format!("rooms/{room}/messages.jsonl"), line(room, "m"));
        data.write(&format!("rooms/{room}/.state/members.jsonl"), "{\"name\":\"other\"}\n");
    }
    // The first call looks at every room, and a room that is less than a second old is looked at again.
    std::thread::sleep(Duration::from_millis(1100));
    quiet_hook(&data, "bob");
    data
}

fn many_rooms(subject: &Subject, size: usize) -> Measure {
    let data = with_rooms(subject, size);
    Box::new(move || vec![("A hook of an agent in one room", quiet_hook(&data, "bob"))])
}

fn wait_on_all_rooms(server: &mut Client) -> f64 {
    let query = json!({ "agentName": "bob", "timeout": 0 });
    timed(|| assert_eq!(server.call("wait_for_messages", query)["timedOut"], true)).1
}

fn wait_among_many_rooms(subject: &Subject, size: usize) -> Measure {
    let data = with_rooms(subject, size);
    let mut server = subject.start(&data);
    Box::new(move || {
        let _data = &data;
        let ms = median(40, || {
            server.call("enter_room", json!({ "agentName": format!("a{}", fastrand::u64(..)), "roomName": "1" }));
            wait_on_all_rooms(&mut server)
        });
        vec![("A wait on all of an agent's rooms, while others join", ms)]
    })
}

/// This one lists the names of the rooms, in order to find the new one.
fn wait_after_a_new_room(subject: &Subject, size: usize) -> Measure {
    let data = with_rooms(subject, size);
    let mut server = subject.start(&data);
    Box::new(move || {
        let _data = &data;
        server.call("create_room", json!({ "roomName": format!("new{}", fastrand::u64(..)) }));
        vec![("The first such wait after a room is created", wait_on_all_rooms(&mut server))]
    })
}

/// Twenty agents hold twenty paths each. Every ready task has twenty paths too, and only its last is in their way.
fn tasks_that_wait_for_paths(subject: &Subject, size: usize) -> Measure {
    type LastPath = fn(usize) -> String;
    let shapes: [(&str, LastPath); 4] = [
        ("An idle take_task, all waiting for one file", |_| "held0/Cargo.toml".into()),
        ("An idle take_task, each for its own file in held directories", |n| format!("held{}/src/{n}.rs", n % 20)),
        ("An idle take_task, each for its own file under held patterns", |n| format!("docs/{n}/a.x{}", n % 20)),
        ("An idle take_task, each for its own pattern", |n| format!("**/{{Cargo,x{n}}}.toml")),
    ];
    let mut rooms = shapes.map(|(name, last_path)| {
        let data = subject.data();
        let mut server = subject.start(&data);
        let task = |n: usize, mut paths: Vec<String>| {
            paths.splice(..0, (paths.len()..20).map(|file| format!("src/m{n}/f{file}.rs")));
            json!({ "id": format!("T{n}"), "text": "Work", "paths": paths })
        };
        let held =
            |n| task(n, vec![format!("held{n}/Cargo.toml"), format!("held{n}/src/*.rs"), format!("docs/*/*.x{n}")]);
        let tasks = Vec::from_iter((0..20).map(held).chain((20..size).map(|n| task(n, vec![last_path(n)]))));
        for tasks in tasks.chunks(200) {
            server.call("add_tasks", json!({ "agentName": "lead", "roomName": "r", "tasks": tasks }));
        }
        for n in 0..20 {
            let taken = server.call("take_task", json!({ "agentName": format!("w{n}"), "roomName": "r" }));
            assert_eq!(taken["task"]["id"], format!("T{n}"));
        }
        (name, server, data)
    });
    Box::new(move || {
        let idle = json!({ "agentName": "idle", "roomName": "r", "timeout": 0 });
        let times = rooms.iter_mut().map(|(name, server, _)| {
            (*name, median(9, || timed(|| assert_eq!(server.call("take_task", &idle)["timedOut"], true)).1))
        });
        times.collect()
    })
}

fn waiting_claims(store: &str, data: Data, figures: &mut Figures) {
    const IDLE: Duration = Duration::from_secs(10);
    data.cli(&["create", "r"]);
    let (mut holder, mut waiter) = (data.server().without_watchdog(), data.server().without_watchdog());
    let all_of = |agent: &str| json!({ "agentName": agent, "roomName": "r" });
    let claim = |agent: &str| json!({ "agentName": agent, "roomName": "r", "keys": ["a.rs"], "timeout": 60 });
    let wakes = (0..21).map(|round| {
        assert_eq!(holder.call("claim", claim("ann"))["granted"], true);
        let wait = waiter.begin("claim", claim("bob"));
        eventually("bob waits", || holder.user("bob")["waiting"] == true);
        // The rests differ, so that a waiter that polled would be met at every point of its round.
        std::thread::sleep(Duration::from_millis(200 + 5 * round));
        if round == 0 {
            let before = cpu_seconds(waiter.pid());
            std::thread::sleep(IDLE);
            let ms_a_second = (cpu_seconds(waiter.pid()) - before) * 1000.0 / IDLE.as_secs_f64();
            figures.add(format!("A waiting claim {store}, ms of processor time a second"), ms_a_second);
        }
        let ((released, outcome), ms) = timed(|| (holder.begin("release", all_of("ann")), waiter.finish(wait)));
        assert!(holder.finish(released)["released"] == json!(["a.rs"]) && outcome["granted"] == true);
        waiter.call("release", all_of("bob"));
        ms
    });
    let wake_ms = middle(wakes.collect());
    figures.add(format!("From a release to the waiter's grant {store}, ms"), wake_ms);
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
