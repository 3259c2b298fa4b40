//! A server that is asked to end answers every request that has reached it.

#![cfg(unix)]

use agent_rooms_tests::*;

/// This stays under the usual limit of 1024 open files, and within the shortest usual queue of connections.
const WAITS: usize = 120;

fn begin_waits(http: &Http) -> Vec<Response> {
    let wait = |n| json!({ "agentName": format!("agent-{n}"), "roomName": "r", "timeout": 600 });
    (0..WAITS).map(|n| http.begin("none", None, "wait_for_messages", wait(n))).collect()
}

fn assert_all_answered(mut http: Http, waits: Vec<Response>) {
    let results = waits.into_iter().filter_map(Response::try_result);
    assert_eq!(results.filter(|result| result.contains(r#""timedOut":true"#)).count(), WAITS);
    assert!(http.child.wait().unwrap().success());
}

#[test]
fn waits_that_the_server_has_yet_to_read_are_answered() {
    let data = Data::with_room();
    let http = Http::start(&data, &["--no-auth"]);
    // Once it has answered, it also listens for signals.
    assert_eq!(http.request("GET /healthz", &[], "").status(), 200);
    signal(http.child.id(), "STOP");
    let waits = begin_waits(&http);
    signal(http.child.id(), "TERM");
    signal(http.child.id(), "CONT");
    assert_all_answered(http, waits);
}

#[test]
fn waits_are_answered_even_if_that_takes_longer_than_other_requests_get() {
    let data = Data::with_room().with_durations(&[("shutdown-grace", 1)]);
    let http = Http::start(&data, &["--no-auth"]);
    let waits = begin_waits(&http);
    let mut observer = data.server();
    eventually("all have joined", || {
        observer.call("list_rooms", "{}")["rooms"][0]["userCount"].as_u64() == Some(WAITS as u64)
    });
    signal(http.child.id(), "TERM");
    assert_all_answered(http, waits);
}
