//! Indexed answers equal those of a plain scan, whatever has happened to the log and the index.

use std::fs;

use agent_rooms_tests::*;
use fastrand::Rng;

const WORDS: [&str; 9] = ["@ann", "@Bob", "@cy", "@all", "@dee", "Straße", "\"q\\", "語", "KÉY"];

fn text(rng: &mut Rng) -> String {
    let words: Vec<_> = (0..rng.usize(1..5)).map(|_| WORDS[rng.usize(..WORDS.len())]).collect();
    words.join(" ") + &" pad".repeat(if rng.u8(..10) == 0 { 200 } else { 0 })
}

fn disturb(data: &Data, server: &mut Client, rng: &mut Rng) {
    let log = fs::read_to_string(data.log()).unwrap_or_default();
    let mut lines: Vec<_> = log.split_inclusive('\n').map(String::from).collect();
    let (at, index) = (rng.usize(..lines.len().max(1)), data.path("rooms/r/.index/messages-2.idx"));
    let mut index_bytes = fs::read(&index).unwrap_or_default();
    let cut = rng.usize(..index_bytes.len().max(1));
    match rng.u8(..20) {
        0 => drop(server.call("clear_room_messages", json!({ "roomName": "r", "confirm": true }))),
        1 => drop(fs::remove_file(index)),
        2 => drop(fs::write(index, &index_bytes[..cut])),
        3 if !index_bytes.is_empty() => {
            index_bytes[cut] ^= 0x55;
            fs::write(index, index_bytes).unwrap();
        }
        4..=6 if !lines.is_empty() => {
            lines[at] = [String::new(), lines[at].replace("ann", "dee"), line(rng.u64(..), &text(rng)) + &lines[at]]
                [rng.usize(..3)]
            .clone();
            fs::write(data.log(), lines.concat()).unwrap();
        }
        7 => data.append("damage\n"),
        8..=10 => data.append(line(rng.u64(..), &text(rng))),
        11..=13 => {
            let messages: Vec<_> = (0..rng.usize(1..40)).map(|_| json!({ "message": text(rng) })).collect();
            server.call("send_messages", json!({ "agentName": "w", "roomName": "r", "messages": messages }));
        }
        _ => drop(server.send("w", &text(rng))),
    }
}

#[test]
fn answers_equal_a_plain_scan() {
    for seed in 0..6 {
        let (data, rng) = (Data::with_room(), &mut Rng::with_seed(seed));
        let mut servers = [data.server(), data.server()];
        for step in 0..200 {
            disturb(&data, &mut servers[rng.usize(..2)], rng);
            let log = fs::read_to_string(data.log()).unwrap_or_default();
            let all: Vec<Value> = log.lines().rev().filter_map(|line| serde_json::from_str(line).ok()).collect();
            let holding = |from: &[Value], words: &[&str]| -> Vec<Value> {
                let holds =
                    |message: &&Value| words.iter().any(|word| message["message"].as_str().unwrap().contains(word));
                from.iter().filter(holds).cloned().collect()
            };
            let server = &mut servers[rng.usize(..2)];
            let mut check = |tool: &str, mut query: Value, expected: &[Value]| {
                (query["roomName"], query["limit"]) = ("r".into(), 5.into());
                let page = server.call(tool, &query);
                let ids = pluck(&expected.iter().take(5).cloned().collect(), "id");
                assert_eq!(
                    (pluck(&page["messages"], "id"), &page["hasMore"]),
                    (ids, &json!(expected.len() > 5)),
                    "seed {seed}, step {step}: {query}"
                );
            };
            let (offset, word) = (rng.usize(..=all.len()), WORDS[rng.usize(5..WORDS.len())]);
            check("get_messages", json!({ "offset": offset }), &all[offset..]);
            check(
                "get_messages",
                json!({ "agentName": "ann", "mentionsOnly": true }),
                &holding(&all, &["@ann", "@all"]),
            );
            check("search_messages", json!({ "query": word.to_lowercase() }), &holding(&all, &[word]));
            if let Some(pivot) = all.get(offset) {
                let newer: Vec<_> = all[..offset].iter().rev().cloned().collect();
                check("get_messages", json!({ "after": pivot["id"] }), &newer);
                let query = json!({ "before": pivot["id"], "agentName": "bob", "mentionsOnly": true });
                check("get_messages", query, &holding(&all[offset + 1..], &["@Bob", "@all"]));
            }
            assert_eq!(server.call("get_message_count", json!({ "roomName": "r" }))["count"], all.len());
        }
    }
}

#[test]
fn before_pages_without_gap_or_repeat_while_messages_arrive() {
    let data = Data::with_room();
    data.append((1..=25).map(|n| line(n, "m")).collect::<String>());
    let (mut server, mut seqs, mut before) = (data.server(), Vec::new(), Value::Null);
    while before != 1 {
        let page = server.call("get_messages", json!({ "roomName": "r", "limit": 10, "before": before }));
        seqs.extend(pluck(&page["messages"], "seq").as_array().unwrap().clone());
        before = seqs.last().unwrap().clone();
        server.send("a", "new");
    }
    assert_eq!(seqs, (1..=25).rev().collect::<Vec<_>>());
    assert!(
        server
            .refusal("get_messages", json!({ "roomName": "r", "before": "no-such-id" }))
            .starts_with("MESSAGE_NOT_FOUND")
    );
}

#[test]
fn long_work_holds_up_no_other_room_and_survives_kills() {
    let data = Data::with_room();
    data.cli(&["create", "small"]);
    data.append((0..600_000).map(|n| line(n, if n == 7 { "@rare needle" } else { "hay" })).collect::<String>());
    for _ in 0..2 {
        let mut server = data.server();
        let indexing = server.begin("get_message_count", json!({ "roomName": "r" }));
        server.call("get_message_count", json!({ "roomName": "small" }));
        assert!(server.is_pending(indexing));
    }
    let counts = race(3, |_, _| data.server().call("get_message_count", json!({ "roomName": "r" }))["count"].take());
    assert_eq!(counts, [600_000; 3]);
    let mut server = data.server();
    let search = server.begin("search_messages", json!({ "query": "ne+dle", "regex": true }));
    let page = server.call("get_messages", json!({ "roomName": "r", "agentName": "rare", "mentionsOnly": true }));
    assert!(server.is_pending(search));
    assert_eq!(
        [pluck(&page["messages"], "seq"), pluck(&server.finish(search)["messages"], "seq")],
        [json!([8]), json!([8])]
    );
}
