//! Work whose cost does not depend on history.

use std::thread::sleep;
use std::time::{Duration, Instant};

use agent_rooms_tests::*;

use crate::measure::*;

pub const TEXT: &str = "@bob the lexer now handles nested comments; all tests pass, and the branch is ready for review";

pub fn start(subject: &Subject, figures: &mut Figures) {
    let (data, mut mib) = (subject.data(), 0.0);
    let ms = median(25, || {
        let first_result = |mut server: Client| (server.call("list_rooms", "{}"), server);
        let ((listing, server), ms) = timed(|| first_result(subject.start(&data)));
        assert_eq!(listing["rooms"][0]["name"], "r");
        mib = peak_mib(server.pid());
        ms
    });
    figures.add("Start, list tools, first result, ms", ms);
    figures.add("Memory at start, MiB", mib);
}

pub fn send(subject: &Subject, figures: &mut Figures) {
    let data = subject.data();
    let (mut server, mut sent) = (subject.member(&data, "alice"), 0);
    figures.add("Ping, ms", median(5000, || timed(|| server.ask("ping", "{}")).1));
    figures.add("Send, ms", median(5000, || timed(|| (server.send("alice", TEXT), sent += 1)).1));
    assert_eq!(data.stored().len(), sent);
    if subject.is_ours {
        let mut syncing = data.server_with(&["--sync"]);
        figures.add("Send with --sync, ms", median(500, || timed(|| syncing.send("alice", TEXT)).1));
    }
}

pub fn writers(subject: &Subject, figures: &mut Figures) {
    let data = subject.data();
    (0..8).for_each(|n| drop(subject.member(&data, &format!("w{n}"))));
    let runs = race(8, |n, start| {
        let (mut server, draft) =
            (subject.start(&data), json!({ "agentName": format!("w{n}"), "roomName": "r", "message": TEXT }));
        start.wait();
        timed(|| (0..500).filter(|_| server.try_call("send_message", &draft).is_ok()).count())
    });
    let acknowledged: usize = runs.iter().map(|run| run.0).sum();
    assert!(data.stored().len() >= acknowledged);
    figures
        .add("8 writers, messages/s", acknowledged as f64 * 1000.0 / runs.iter().map(|run| run.1).fold(0.0, f64::max));
    figures.add("8 writers, refused of 4000", (4000 - acknowledged) as f64);
}

pub fn wake(subject: &Subject, figures: &mut Figures) {
    let (data, mut rng) = (subject.data(), fastrand::Rng::with_seed(1));
    let (mut alice, mut bob) = (subject.member(&data, "alice"), subject.member(&data, "bob"));
    let ms = median(21, || {
        let wait = bob.begin("wait_for_messages", json!({ "agentName": "bob", "roomName": "r", "timeout": 20 }));
        // The send comes at a random moment, so that a server that polls is not measured in step with its polls.
        sleep(Duration::from_millis(rng.u64(200..600)));
        let draft = json!({ "agentName": "alice", "roomName": "r", "message": TEXT });
        let ((send, mail), ms) = timed(|| (alice.begin("send_message", draft), bob.finish(wait)));
        alice.finish(send);
        assert_eq!(texts(&mail), [TEXT]);
        ms
    });
    figures.add("Send to wake in another process, ms", ms);
}

pub fn idle(subject: &Subject, figures: &mut Figures) {
    let data = subject.data();
    let (idle, mut waiting) = (subject.member(&data, "idle"), subject.member(&data, "waiting"));
    let wait = waiting.begin("wait_for_messages", json!({ "agentName": "waiting", "roomName": "r", "timeout": 60 }));
    // The work of starting up stays out of the 15 seconds that are measured.
    sleep(Duration::from_secs(1));
    let (started, before) = (Instant::now(), [&idle, &waiting].map(|server| cpu_seconds(server.pid())));
    sleep(Duration::from_secs(15));
    for (name, server, before) in [("Idle", &idle, before[0]), ("Waiting", &waiting, before[1])] {
        figures.add(
            format!("{name}, % of a core"),
            (cpu_seconds(server.pid()) - before) / started.elapsed().as_secs_f64() * 100.0,
        );
    }
    assert!(waiting.is_pending(wait));
}

pub fn batches(subject: &Subject, figures: &mut Figures) {
    if subject.is_ours {
        let data = subject.data();
        let mut server = subject.start(&data);
        let batch = json!({ "agentName": "a", "roomName": "r", "messages": vec![json!({ "message": TEXT }); 1000] })
            .to_string();
        let ms = median(200, || timed(|| assert_eq!(server.call("send_messages", &batch)["count"], 1000)).1);
        figures.add("Batches of 1000, messages/s", 1e6 / ms);
    }
}
