//! How often common calls go to the database, counted on the wire.

use std::time::Duration;

use agent_rooms::Rooms;
use agent_rooms::types::UnreadQuery;
use agent_rooms_tests::postgres::*;
use agent_rooms_tests::relay::Relay;
use agent_rooms_tests::*;

const AN_HOUR_MS: u64 = 3_600_000;

/// Room `r` with the members ann and bob. The first store reaches it through the relay, and the second directly.
fn counted() -> (Relay, Data, Data) {
    let relay = Relay::to(SHARED.port);
    let name = SHARED.database();
    let direct = Data::at(SHARED.url(&name));
    direct.cli(&["create", "r"]);
    let mut server = direct.server();
    for agent in ["ann", "bob"] {
        server.call("enter_room", json!({ "agentName": agent, "roomName": "r" }));
    }
    // What a process does by the clock belongs to no call, and a busy machine must not pass for a wrong clock.
    let never = ["heartbeat", "poll-beside-notices", "revocation-check", "clock-behind"].map(|name| (name, AN_HOUR_MS));
    let relayed = Data::at(url_at(relay.port, &name)).with_durations(&never);
    (relay, relayed, direct)
}

fn draft(text: &str) -> Value {
    json!({ "roomName": "r", "message": text })
}

#[test]
fn a_send_takes_one_round_trip() {
    let (relay, data, _) = counted();
    let mut ann = data.server_with(&["--agent", "ann"]);
    ann.call("send_message", draft("first"));
    let drafts = [
        draft("plain"),
        draft("@bob with an addressee"),
        draft("@all with many"),
        draft(&"長".repeat(1000)),
        json!({ "roomName": "r", "message": "with a key", "idempotencyKey": "k" }),
        json!({ "roomName": "r", "message": "a request", "expectsReply": true, "attachment": "text" }),
        json!({ "roomName": "r", "message": "a reply", "replyTo": 2 }),
    ];
    for draft in &drafts {
        assert_eq!(relay.round_trips(|| ann.call("send_message", draft)), 1, "{draft}");
    }
    let burst_and_rest = || {
        (0..100).for_each(|_| drop(ann.call("send_message", draft("in a burst"))));
        // Anything that was put off would come now. After a second, the next send also records activity.
        std::thread::sleep(Duration::from_millis(1100));
        ann.call("send_message", draft("after a rest"));
    };
    assert_eq!(relay.round_trips(burst_and_rest), 101);
    assert_eq!(ann.history().last().unwrap(), "after a rest");
}

#[test]
fn what_others_do_costs_a_send_a_second_round_trip_only_if_it_matters() {
    let (relay, data, direct) = counted();
    let mut ann = data.server_with(&["--agent", "ann"]);
    let mut others = direct.server();
    ann.call("send_message", draft("first"));
    let mut trips_of_a_send = || relay.round_trips(|| ann.call("send_message", draft("m")));

    others.send("bob", "for nobody");
    others.unread("bob");
    assert_eq!([trips_of_a_send(), trips_of_a_send()], [1, 1]);
    others.send("bob", "@ann for her");
    assert_eq!([trips_of_a_send(), trips_of_a_send()], [2, 1]);
    others.call("enter_room", json!({ "agentName": "cy", "roomName": "r" }));
    assert_eq!([trips_of_a_send(), trips_of_a_send()], [2, 1]);
}

#[test]
fn a_send_through_serve_takes_one_round_trip_with_the_check_of_its_token() {
    let (relay, data, direct) = counted();
    // With `--poll` there is no `LISTEN`, whose connection would come at a time of its own.
    let (http, token) = (Http::start(&data, &["--poll"]), direct.cli(&["token", "add", "ann"]));
    for session in [None, Some(&*http.initialize(&token))] {
        let send =
            || assert_contains(http.begin(&token, session, "send_message", draft("@bob m")).result(), &["success"]);
        send();
        assert_eq!(relay.round_trips(|| (0..20).for_each(|_| send())), 20);
    }
}

#[test]
fn each_question_of_a_quiet_hook_takes_one_round_trip_for_all_rooms() {
    let (relay, data, direct) = counted();
    let mut others = direct.server();
    direct.cli(&["create", "second"]);
    others.call("enter_room", json!({ "agentName": "ann", "roomName": "second" }));
    others.call("claim", json!({ "agentName": "bob", "roomName": "r", "keys": ["held.rs"] }));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let rooms = runtime.block_on(Rooms::connect(data.url.as_ref().unwrap())).unwrap();
    let query = UnreadQuery { mentions_only: Some(true), ..UnreadQuery::new("ann", None) };
    let mail = || runtime.block_on(rooms.peek_unread(&query, false)).unwrap().messages.len();
    let refusal = |path: &str| runtime.block_on(rooms.check_action("ann", &[path.into()])).unwrap().refusal;
    assert_eq!((mail(), refusal("free.rs")), (0, None));

    assert_eq!(relay.round_trips(|| assert_eq!(mail(), 0)), 1);
    assert_eq!(relay.round_trips(|| assert_eq!(refusal("free.rs"), None)), 1);
    others.send("bob", "@ann news");
    assert_eq!(relay.round_trips(|| assert_eq!(mail(), 1)), 1);
    direct.cli(&["pause", "second"]);
    assert_contains(refusal("free.rs").unwrap(), &["'second' is paused"]);
    direct.cli(&["delete", "second", "--confirm"]);
    assert_eq!(refusal("free.rs"), None);
    assert_contains(refusal("held.rs").unwrap(), &["bob"]);
}

#[test]
fn the_board_takes_no_more_round_trips_in_a_long_history() {
    let (relay, data, direct) = counted();
    direct.cli(&["send", "--person", "r", "from a person, long ago"]);
    let [short, long] = [0..100, 100..5000].map(|numbers| {
        direct.append(String::from_iter(numbers.map(|n| line(n, "m"))));
        relay.round_trips(|| data.cli(&["board", "r"]))
    });
    assert_eq!(short, long);
}
