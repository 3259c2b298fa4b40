//! Work on large histories.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use agent_rooms_tests::*;

use crate::measure::*;

pub const WORDS: &str =
    "parser cache branch review tests merge lexer token build deploy index query schema retry patch";

/// One message in a thousand mentions `@rare`, and only the first has the word `zeppelin`.
pub fn write_log(path: &Path, count: u64) {
    let (mut log, mut rng) = (BufWriter::new(File::create(path).unwrap()), fastrand::Rng::with_seed(count));
    let words: Vec<_> = WORDS.split(' ').collect();
    for n in 0..count {
        let to = if n % 1000 == 500 { "rare".into() } else { format!("agent{}", n % 7) };
        let text =
            if n == 0 { "Zeppelin".into() } else { [(); 20].map(|()| words[rng.usize(..words.len())]).join(" ") };
        let (id, sender) = (format!("00000000-0000-4000-8000-{n:012x}"), n % 5);
        let at =
            format!("2025-01-01T{:02}:{:02}:{:02}.{:03}Z", n / 3_600_000, n / 60_000 % 60, n / 1000 % 60, n % 1000);
        writeln!(log, r#"{{"id":"{id}","agentName":"agent{sender}","message":"@{to} {text}","timestamp":"{at}","mentions":["{to}"]}}"#).unwrap();
    }
    log.into_inner().unwrap().sync_all().unwrap();
}

pub fn reads(subject: &Subject, figures: &mut Figures) {
    for &size in &subject.sizes {
        let data = subject.data();
        drop(subject.member(&data, "rare"));
        write_log(&data.log(), size);
        let mut add = |name: &str, value| figures.add(format!("{size}: {name}"), value);
        let read = |server: &mut Client, query: &Value, expected: u64| {
            let (page, ms) = timed(|| server.call("get_messages", query));
            assert_eq!(page["count"], expected);
            ms
        };
        let (mut server, newest) = (subject.start(&data), json!({ "roomName": "r" }));
        let first_ms = read(&mut server, &newest, 50);
        if subject.is_ours {
            add("first indexing, messages/s", size as f64 * 1000.0 / first_ms);
        }
        add("first read of a new process, ms", median(15, || read(&mut subject.start(&data), &newest, 50)));
        for (name, query, expected) in [
            ("newest 50, ms", newest.clone(), 50),
            ("50 from the middle, ms", json!({ "roomName": "r", "offset": size / 2 }), 50),
            (
                "rare mentions, ms",
                json!({ "roomName": "r", "agentName": "rare", "mentionsOnly": true }),
                (size / 1000).min(50),
            ),
        ] {
            // A send comes first, so that no cached page can stand in for a read.
            add(name, median(200, || (server.send("rare", "tick"), read(&mut server, &query, expected)).1));
        }
        if subject.is_ours {
            let count =
                |server: &mut Client| assert!(server.call("get_message_count", &newest)["count"].as_u64() > Some(size));
            add("count, ms", median(200, || timed(|| count(&mut server)).1));
        }
        figures.add(format!("{size}: memory, indexing included, MiB"), peak_mib(server.pid()));
    }
}

pub fn many_rooms(subject: &Subject, figures: &mut Figures) {
    for (rooms, messages) in [(100, 10), (1000, 10), (1000, 1000)].into_iter().filter(|_| subject.is_ours) {
        let data = Data::empty();
        let mut server = subject.start(&data);
        for room in 0..rooms {
            server.call("create_room", json!({ "roomName": room }));
            write_log(&data.path(&format!("rooms/{room}/messages.jsonl")), messages);
        }
        assert_eq!(server.call("get_status", "{}")["totalMessages"], rooms * messages);
        for tool in ["list_rooms", "get_status"] {
            let ms =
                median(15, || timed(|| assert!(server.call(tool, "{}")["rooms"][rooms as usize - 1].is_object())).1);
            figures.add(format!("{tool}, {rooms} rooms of {messages}, ms"), ms);
        }
    }
}
