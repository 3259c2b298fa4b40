//! Mixed work in one room by 8 processes under kills and pauses: four of the binary, and two each of Python and
//! JavaScript.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::sync::Mutex;
use std::thread::sleep;
use std::time::{Duration, Instant};

use agent_rooms_tests::*;
use fastrand::Rng;

use crate::processes::footprint;

const WORKERS: usize = 8;
/// The others are only paused, so that a leak has the whole run to show. The first of those is the binary.
const MORTAL: usize = 4;

enum Worker {
    Binary(Client),
    Package(Embedded),
}

impl Worker {
    fn pid(&self) -> u32 {
        match self {
            Self::Binary(server) => server.pid(),
            Self::Package(embedded) => embedded.pid(),
        }
    }

    /// `None` if it died.
    fn call(&mut self, tool: &str, arguments: &Value) -> Option<Value> {
        let outcome = match self {
            Self::Binary(server) => {
                let id = server.begin(tool, arguments);
                server.try_finish(id)
            }
            Self::Package(embedded) => (embedded.begin(tool, arguments), embedded.try_finish()).1,
        };
        outcome.map(Result::unwrap)
    }
}

#[derive(Default)]
struct Told {
    acknowledged: Vec<(u64, String)>,
    /// How often each message came.
    received: BTreeMap<u64, usize>,
    last_mail: Vec<u64>,
    /// How often each was in the last mail before a death, which alone may come again.
    in_doubt: BTreeMap<u64, usize>,
    deaths: usize,
}

impl Told {
    fn receive(&mut self, mail: &Value) -> usize {
        self.last_mail = mail["messages"].as_array().unwrap().iter().flat_map(|one| one["seq"].as_u64()).collect();
        self.last_mail.iter().for_each(|seq| *self.received.entry(*seq).or_default() += 1);
        self.last_mail.len()
    }

    fn doubt_the_last_mail(&mut self) {
        self.last_mail.drain(..).for_each(|seq| *self.in_doubt.entry(seq).or_default() += 1);
    }
}

/// `None` if the worker died.
fn act(worker: &mut Worker, name: &str, rng: &mut Rng, told: &mut Told) -> Option<()> {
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
    if tool != "search_messages" {
        arguments["agentName"] = name.into();
    }
    let result = worker.call(tool, &arguments)?;
    told.acknowledged.extend(result["seq"].as_u64().or(result["lastSeq"].as_u64()).map(|seq| (seq, text)));
    if tool == "wait_for_messages" {
        told.receive(&result);
    }
    Some(())
}

pub fn soak(data: &Data, packages: &Installed, length: Duration) {
    let (started, pids, footprints) = (Instant::now(), Mutex::new([0; WORKERS]), Mutex::new(Vec::new()));
    let spawn = |n: usize| match n % 4 {
        0 | 1 => Worker::Binary(data.server().without_watchdog()),
        2 => Worker::Package(packages.embed("embedded.py", data)),
        _ => Worker::Package(packages.embed("embedded.js", data)),
    };
    let mut told = race(WORKERS + 1, |n, together| {
        let (mut rng, mut told) = (Rng::with_seed(n as u64), Told::default());
        if n == WORKERS {
            together.wait();
            while started.elapsed() < length {
                let (victim, pids) = (rng.usize(..WORKERS), pids.lock().unwrap());
                signal(pids[victim], "STOP");
                sleep(Duration::from_millis(rng.u64(..300)));
                signal(pids[victim], if victim < MORTAL && rng.u8(..4) == 0 { "KILL" } else { "CONT" });
                footprints.lock().unwrap().push(footprint(pids[MORTAL]).unwrap());
                drop(pids);
                sleep(Duration::from_millis(100));
            }
            together.wait();
            return told;
        }
        let (mut worker, name) = (spawn(n), format!("w{n}"));
        worker.call("enter_room", &json!({ "agentName": name, "roomName": "r" })).unwrap();
        pids.lock().unwrap()[n] = worker.pid();
        together.wait();
        while started.elapsed() < length {
            if act(&mut worker, &name, &mut rng, &mut told).is_none() {
                let next = spawn(n);
                pids.lock().unwrap()[n] = next.pid();
                (worker, told.deaths) = (next, told.deaths + 1);
                told.doubt_the_last_mail();
            }
            sleep(Duration::from_millis(3));
        }
        together.wait();
        told.doubt_the_last_mail();
        told
    });

    let mut last = data.server().without_watchdog();
    last.send("last", "sweeps");
    last.call("claim", json!({ "agentName": "last", "roomName": "r", "keys": ["sweeps"] }));
    let log = std::io::BufReader::new(std::fs::File::open(data.log()).unwrap());
    let stored: Vec<Value> = log.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
    assert!(stored.iter().zip(1..).all(|(message, seq)| message["seq"] == seq));
    for (n, told) in told[..WORKERS].iter_mut().enumerate() {
        assert!(
            told.acknowledged.iter().all(|(seq, text)| stored[*seq as usize - 1]["message"] == **text),
            "w{n} lost a message"
        );
        let name = format!("w{n}");
        while told.receive(&last.call("wait_for_messages", json!({ "agentName": name, "timeout": 0 }))) > 0 {}
        let of_others =
            stored.iter().filter(|message| message["agentName"] != name).flat_map(|message| message["seq"].as_u64());
        assert!(told.received.keys().copied().eq(of_others), "{name} missed a message");
        for (seq, times) in &told.received {
            assert!(*times <= 1 + told.in_doubt.get(seq).unwrap_or(&0), "{name} got {seq} {times} times");
        }
    }
    let texts = stored.iter().map(|message| message["message"].as_str().unwrap());
    let copies =
        texts.fold(BTreeMap::<_, usize>::new(), |mut copies, text| (*copies.entry(text).or_default() += 1, copies).1);
    assert!(copies.values().all(|copies| [1, 5].contains(copies)), "a message is stored twice, or half a batch is");
    let repeats: usize = told.iter().flat_map(|told| told.received.values()).map(|times| times - 1).sum();

    let footprints = footprints.into_inner().unwrap();
    let (early, late) = (footprints[footprints.len() / 10], footprints[footprints.len() - 1]);
    let leftovers = std::fs::read_dir(data.path("rooms/r/.pending")).unwrap().count();
    let roster_bytes = data.read("rooms/r/.state/members.jsonl").len();
    println!(
        "{} messages, {} pauses, {} kills; none lost; {repeats} came again, each from the last mail before a kill",
        stored.len(),
        footprints.len(),
        told.iter().map(|told| told.deaths).sum::<usize>()
    );
    println!("(resident KiB, descriptors): {early:?} after a tenth of the run, {late:?} at its end");
    println!("{leftovers} temporary files; a roster of {roster_bytes} bytes");
    assert!(late.0 < early.0 + 4096 && late.1 <= early.1 + 4 && leftovers < 4 && roster_bytes < 100_000);
}
