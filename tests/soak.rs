//! Mixed work by 8 processes under kills and pauses, for the seconds given (600). Linux only.

use std::collections::BTreeSet;
use std::io::BufRead;
use std::sync::Mutex;
use std::thread::sleep;
use std::time::{Duration, Instant};

use agent_rooms_tests::*;
use fastrand::Rng;

const WORKERS: usize = 8;
/// The others are only paused, so that a leak has the whole run to show.
const MORTAL: usize = 4;

#[derive(Default)]
struct Told {
    acknowledged: Vec<(u64, String)>,
    received: BTreeSet<u64>,
    deaths: usize,
}

/// `None` if the server died.
fn act(server: &mut Client, rng: &mut Rng, told: &mut Told) -> Option<()> {
    let (text, key) = (format!("@w{} {}", rng.usize(..WORKERS), rng.u64(..)), format!("src/{}", rng.u8(..20)));
    let (tool, mut arguments) = match rng.u8(..40) {
        0 => ("send_message", json!({ "message": text, "attachment": "diff\n".repeat(200), "idempotencyKey": text })),
        1 => ("send_messages", json!({ "messages": vec![json!({ "message": text }); 5] })),
        2 | 3 => ("claim", json!({ "keys": [key] })),
        4 => ("release", json!({})),
        5 => ("catch_up", json!({})),
        6 => ("search_messages", json!({ "query": "@w1", "limit": 5 })),
        7 | 8 => ("get_messages", json!({ "mentionsOnly": true })),
        9..=24 => ("send_message", json!({ "message": text })),
        _ => ("wait_for_messages", json!({ "timeout": 0.05, "limit": 100 })),
    };
    arguments["roomName"] = "r".into();
    let id = server.begin(tool, arguments);
    let result = server.try_finish(id)?.unwrap();
    told.acknowledged.extend(result["seq"].as_u64().or(result["lastSeq"].as_u64()).map(|seq| (seq, text)));
    if tool == "wait_for_messages" {
        told.received.extend(seqs(&result));
    }
    Some(())
}

fn seqs(mail: &Value) -> Vec<u64> {
    mail["messages"].as_array().unwrap().iter().flat_map(|message| message["seq"].as_u64()).collect()
}

/// The most resident KiB and open descriptors among some processes.
fn footprint(pids: &[u32]) -> (u64, usize) {
    let kib = |pid| {
        std::fs::read_to_string(format!("/proc/{pid}/statm"))
            .unwrap()
            .split(' ')
            .nth(1)
            .unwrap()
            .parse::<u64>()
            .unwrap()
            * 4
    };
    let descriptors = |pid| std::fs::read_dir(format!("/proc/{pid}/fd")).unwrap().count();
    (pids.iter().map(kib).max().unwrap(), pids.iter().map(descriptors).max().unwrap())
}

fn main() {
    let length = Duration::from_secs(std::env::args().nth(1).map_or(600, |seconds| seconds.parse().unwrap()));
    let (data, started, pids, footprints) =
        (Data::with_room(), Instant::now(), Mutex::new([0; WORKERS]), Mutex::new(Vec::new()));
    let spawn = |n: usize| data.server_with(&["--agent", &format!("w{n}")]).patient();
    let told = race(WORKERS + 1, |n, together| {
        let (mut rng, mut told) = (Rng::with_seed(n as u64), Told::default());
        if n == WORKERS {
            together.wait();
            while started.elapsed() < length {
                let (victim, pids) = (rng.usize(..WORKERS), pids.lock().unwrap());
                signal(pids[victim], "STOP");
                sleep(Duration::from_millis(rng.u64(..300)));
                signal(pids[victim], if victim < MORTAL && rng.bool() { "KILL" } else { "CONT" });
                footprints.lock().unwrap().push(footprint(&pids[MORTAL..]));
                drop(pids);
                sleep(Duration::from_millis(100));
            }
            together.wait();
            return told;
        }
        let mut server = spawn(n);
        server.unread(&format!("w{n}"));
        pids.lock().unwrap()[n] = server.pid();
        together.wait();
        while started.elapsed() < length {
            if act(&mut server, &mut rng, &mut told).is_none() {
                let next = spawn(n);
                pids.lock().unwrap()[n] = next.pid();
                (server, told.deaths) = (next, told.deaths + 1);
            }
            sleep(Duration::from_millis(3));
        }
        together.wait();
        told
    });

    let mut last = data.server();
    last.send("last", "sweeps");
    last.call("claim", json!({ "agentName": "last", "roomName": "r", "keys": ["sweeps"] }));
    let log = std::io::BufReader::new(std::fs::File::open(data.log()).unwrap());
    let stored: Vec<Value> = log.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
    assert!(stored.iter().zip(1..).all(|(message, seq)| message["seq"] == seq));
    for (n, told) in told[..WORKERS].iter().enumerate() {
        assert!(
            told.acknowledged.iter().all(|(seq, text)| stored[*seq as usize - 1]["message"] == **text),
            "w{n} lost a message"
        );
        let (name, mut received) = (format!("w{n}"), told.received.clone());
        let mut rest = || {
            Some(seqs(&last.call("wait_for_messages", json!({ "agentName": name, "timeout": 0 }))))
                .filter(|seqs| !seqs.is_empty())
        };
        received.extend(std::iter::from_fn(&mut rest).flatten());
        let of_others =
            stored.iter().filter(|message| message["agentName"] != name).flat_map(|message| message["seq"].as_u64());
        assert!(received.into_iter().eq(of_others), "{name} missed a message");
    }

    let footprints = footprints.into_inner().unwrap();
    let (early, late) = (footprints[footprints.len() / 10], footprints[footprints.len() - 1]);
    let leftovers = std::fs::read_dir(data.path("rooms/r/.pending")).unwrap().count();
    let roster_bytes = data.read("rooms/r/.state/members.jsonl").len();
    println!(
        "{} messages, {} pauses, {} kills; none lost or skipped",
        stored.len(),
        footprints.len(),
        told.iter().map(|told| told.deaths).sum::<usize>()
    );
    println!("(resident KiB, descriptors): {early:?} after a tenth of the run, {late:?} at its end");
    println!("{leftovers} temporary files; a roster of {roster_bytes} bytes");
    assert!(late.0 < early.0 + 4096 && late.1 <= early.1 + 4 && leftovers < 4 && roster_bytes < 100_000);
}
