//! Server processes that write at the same time, and are killed while they do.

use std::collections::HashMap;
use std::time::Duration;

use agent_rooms_tests::*;

#[test]
fn racing_creators_have_one_winner_even_across_letter_case() {
    let data = Data::empty();
    let outcomes = race(8, |n, start| {
        let mut server = data.server();
        let create = |round| {
            start.wait();
            server.try_call("create_room", json!({ "roomName": format!("{}{round}", ["room", "ROOM"][n % 2]) }))
        };
        (0..20).map(create).collect::<Vec<_>>()
    });
    for round in 0..20 {
        let refusals: Vec<_> = outcomes.iter().filter_map(|all| all[round].as_ref().err()).collect();
        assert_eq!(refusals.len(), 7);
        assert!(refusals.iter().all(|refusal| refusal.starts_with("ROOM_ALREADY_EXISTS")), "{refusals:?}");
    }
    assert_eq!(data.server().call("get_status", "{}")["totalRooms"], 20);
}

#[test]
fn pipelined_calls_take_effect_in_request_order() {
    let data = Data::empty();
    let mut server = data.server();
    server.begin("create_room", json!({ "roomName": "r" }));
    let mut send = |n: u64| server.begin("send_message", json!({ "agentName": "a", "roomName": "r", "message": n }));
    let sends: Vec<_> = (1..=200).map(&mut send).collect();
    let status = server.begin("get_status", "{}");
    for (id, seq) in sends.into_iter().zip(1..) {
        assert_eq!(server.finish(id)["seq"], seq);
    }
    assert_eq!(server.finish(status)["totalMessages"], 200);
    assert_eq!(server.history(), (1..=200).map(|n| n.to_string()).collect::<Vec<_>>());
}

#[test]
fn cleared_and_remaining_add_up_to_what_was_acknowledged() {
    let data = Data::with_room();
    let cleared = race(5, |n, start| {
        let mut server = data.server();
        start.wait();
        if n < 4 {
            (0..150).for_each(|_| drop(server.send(&format!("w{n}"), "m")));
            return 0;
        }
        let clear = |_| {
            server.call("clear_room_messages", json!({ "roomName": "r", "confirm": true }))["clearedCount"].as_u64()
        };
        (0..20).filter_map(clear).sum()
    });
    let mut server = data.server();
    assert_eq!(cleared[4] as usize + server.history().len(), 600);
    assert_eq!(server.send("a", "last")["seq"], 601);
}

#[test]
fn nothing_acknowledged_is_lost_repeated_or_reordered_under_kills() {
    let data = Data::with_room();
    let acknowledged = race(8, |n, _| {
        let (mut rng, mut receipts) = (fastrand::Rng::with_seed(n as u64), Vec::new());
        for round in 0..12 {
            let mut server = data.server_with(&["--max-message-chars", "65536"]);
            if round % 2 == 1 {
                // A first send takes longest, and on a slow system every kill would fall within it.
                receipts.push(server.send(&format!("w{n}"), "first"));
            }
            let kill = server.killer();
            let lifetime = Duration::from_micros(rng.u64(5_000..80_000));
            let killer = std::thread::spawn(move || {
                std::thread::sleep(lifetime);
                kill();
            });
            loop {
                let text = "語".repeat(if rng.u8(..) < 16 { 40_000 } else { 10 });
                let id = server
                    .begin("send_message", json!({ "agentName": format!("w{n}"), "roomName": "r", "message": text }));
                let Some(outcome) = server.try_finish(id) else { break };
                receipts.push(outcome.unwrap());
            }
            killer.join().unwrap();
        }
        receipts
    });
    data.server().send("a", "last");
    let stored = data.stored();
    assert!(stored.iter().zip(1..).all(|(message, seq)| message["seq"] == seq));
    let seqs: HashMap<_, _> = stored.iter().map(|message| (message["id"].as_str(), &message["seq"])).collect();
    assert_eq!(seqs.len(), stored.len());
    for receipts in acknowledged {
        assert!(receipts.iter().all(|receipt| seqs[&receipt["messageId"].as_str()] == &receipt["seq"]));
        assert!(receipts.is_sorted_by_key(|receipt| receipt["seq"].as_u64()));
    }
}
