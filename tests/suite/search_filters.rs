//! Searches of logs that are large enough to have filters give the same hits as a plain scan.

use std::fs;
use std::path::PathBuf;

use agent_rooms_tests::*;
use fastrand::Rng;
use regex::{Regex, RegexBuilder};

/// A word is one of these and a number, so that most words are in few blocks.
const STEMS: [&str; 12] =
    ["Lexer", "ΟΔΟΣ", "Straße", "\u{212a}elvin", "Привет", "\u{1c80}ода", "解析", "語", "a/\"b\\", "Ｗide", "🦀", "x"];
/// More than one whole segment of the log, which is 4 MiB.
const FULL_LOG_BYTES: usize = 5 << 20;

fn word(rng: &mut Rng) -> String {
    format!("{}{:03}", STEMS[rng.usize(..STEMS.len())], rng.u32(..300))
}

fn text(rng: &mut Rng) -> String {
    Vec::from_iter((0..rng.usize(1..4)).map(|_| word(rng))).join([" ", "\n", ""][rng.usize(..3)])
}

fn time(minute: usize) -> String {
    format!("2024-01-{:02}T{:02}:{:02}:00.000Z", 1 + minute / 1440, minute / 60 % 24, minute % 60)
}

/// A line as some other program might write it. Its padding makes a large log out of few messages.
fn foreign_line(data: &Data, rng: &mut Rng, minute: usize) -> String {
    let id = rng.u64(..);
    let minute = if rng.u8(..100) == 0 { rng.usize(..3000) } else { minute };
    let padding = "-".repeat(if rng.u16(..1000) == 0 { 200_000 } else { rng.usize(..5000) });
    let mut more = format!(r#""metadata":{{"padding":"{padding}"}}"#);
    match rng.u8(..30) {
        0 => {
            data.write(&format!("rooms/r/attachments/{id}.txt"), text(rng));
            more += &format!(r#","attachment":{{"name":"a","bytes":9,"lines":1,"file":"{id}.txt"}}"#);
        }
        1 => more += &format!(r#","sets":{{"job-text":{}}}"#, json!(text(rng))),
        2 => more += &format!(r#","\u0073ets":{{"job-text":{}}}"#, json!(text(rng))),
        _ => {}
    }
    let mut message = json!(text(rng)).to_string();
    if rng.u8(..10) == 0 {
        message = message.replace('L', r"\u004c").replace('解', r"\u89e3").replace('/', r"\/");
    }
    let (sender, at) = (rng.u8(..200), time(minute));
    let fields = format!(r#""id":"{id}","agentName":"Agent{sender}","message": {message},"timestamp":"{at}""#);
    if rng.u8(..10) == 0 { format!("{{{more},{fields}}}\n") } else { format!("{{{fields},{more}}}\n") }
}

fn append_foreign(data: &Data, rng: &mut Rng, bytes: usize) {
    let mut lines = String::new();
    let mut minute = rng.usize(..1000);
    while lines.len() < bytes {
        lines += &foreign_line(data, rng, minute);
        minute += 1;
    }
    data.append(lines);
}

fn files_in(data: &Data, dir: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(data.path(&format!("rooms/r/{dir}"))).into_iter().flatten();
    let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    paths.sort();
    paths
}

fn filters(data: &Data) -> Vec<PathBuf> {
    let mut paths = files_in(data, ".index");
    paths.retain(|path| path.file_name().unwrap().to_string_lossy().starts_with("filter-"));
    paths
}

/// Changes the room in some way, and returns a word that the change has brought in, if it has.
fn disturb(data: &Data, server: &mut Client, rng: &mut Rng, kind: usize) -> Option<String> {
    let log = fs::read_to_string(data.log()).unwrap();
    let mut lines = Vec::from_iter(log.split_inclusive('\n').map(String::from));
    let at = rng.usize(..lines.len());
    let fresh = format!("fresh{:03}", rng.u32(..1000));
    match kind {
        0 => {
            server.call("clear_room_messages", json!({ "roomName": "r", "confirm": true }));
            assert_eq!(filters(data), [] as [PathBuf; 0]);
            append_foreign(data, rng, FULL_LOG_BYTES);
        }
        1 | 2 => {
            let page = server.call("get_messages", json!({ "roomName": "r", "offset": at / 2, "limit": 1 }));
            let (seq, before) = (page["messages"][0]["seq"].to_string(), time(rng.usize(..1100)));
            let (redact, prune) = (["redact", "r", &seq], ["prune", "r", "--before", &before, "--confirm"]);
            data.cli(if kind == 1 { &redact } else { &prune });
            assert!(filters(data).is_empty() || fs::read_to_string(data.log()).unwrap() == log);
            append_foreign(data, rng, 600_000);
        }
        3 => {
            // No line changes its length.
            let edited = lines[at..].iter_mut().find_map(|line| Some((line.find("Lexer")?, line)));
            let (start, line) = edited?;
            line.replace_range(start..start + fresh.len(), &fresh);
            fs::write(data.log(), lines.concat()).unwrap();
            return Some(fresh);
        }
        4 => {
            lines[at] =
                [String::new(), line(rng.u64(..), &fresh) + &lines[at], "damage\n".into()][rng.usize(..3)].clone();
            fs::write(data.log(), lines.concat()).unwrap();
            return Some(fresh);
        }
        5 => {
            fs::write(rng.choice(files_in(data, "attachments"))?, &fresh).unwrap();
            return Some(fresh);
        }
        6 => fs::remove_file(rng.choice([files_in(data, "attachments"), files_in(data, ".index")].concat())?).unwrap(),
        7 => {
            let path = rng.choice(filters(data))?;
            let mut bytes = fs::read(&path).unwrap();
            let from = rng.usize(..bytes.len().min(3000));
            if rng.bool() {
                bytes.truncate(from)
            } else {
                bytes[from..].fill(0)
            }
            fs::write(path, bytes).unwrap();
        }
        8 => append_foreign(data, rng, 300_000),
        _ => {
            let draft = json!({ "agentName": "w", "roomName": "r", "message": text(rng), "attachment": fresh });
            server.call("send_message", draft);
            return Some(fresh);
        }
    }
    None
}

/// A query, and the patterns that a plain scan looks for in its place.
fn random_query(rng: &mut Rng) -> (Value, Vec<String>) {
    let (first, second) = (word(rng), word(rng));
    let (a, b) = (regex::escape(&first), regex::escape(&second));
    let regex = |pattern: String| (json!({ "query": pattern, "regex": true }), vec![pattern]);
    let words = |words: &[&str]| {
        (json!({ "query": words.join(" ") }), Vec::from_iter(words.iter().map(|word| regex::escape(word))))
    };
    let (mut query, patterns) = match rng.u8(..11) {
        0 => words(&[&first.to_lowercase()]),
        1 => words(&[&first.to_uppercase()]),
        2 => words(&[&String::from_iter(first.chars().skip(1))]),
        3 => words(&[&first, STEMS[rng.usize(..STEMS.len())]]),
        4 => (json!({ "query": format!("\"{:03} lexer\"", 7) }), vec![r"007\s+lexer".into()]),
        5 => regex(format!(r"\b({a}|{b})\b")),
        6 => regex(format!(r"({b})?{a}(nothing)*")),
        7 => regex(format!(r"{a}|\d{{2}}9\s\w{{4}}[01]{{2}}\d$")),
        8 => regex(format!(r"^(?:{a}\B)+|(?-i:{b})")),
        9 => (json!({ "query": "", "from": format!("AGENT{}", rng.u8(..200)) }), Vec::new()),
        _ => {
            let start = rng.usize(..3000);
            (json!({ "query": "", "since": time(start), "until": time(start + rng.usize(..30)) }), Vec::new())
        }
    };
    query["attachments"] = rng.bool().into();
    if rng.u8(..5) == 0 && query["since"].is_null() {
        query["since"] = time(rng.usize(..3000)).into();
    }
    (query, patterns)
}

fn plain_scan(data: &Data, messages: &[Value], query: &Value, patterns: &[String]) -> Vec<Value> {
    let compile = |pattern: &String| RegexBuilder::new(pattern).case_insensitive(true).build().unwrap();
    let patterns = Vec::from_iter(patterns.iter().map(compile));
    let is_hit = |message: &&Value| {
        let file = message["attachment"]["file"].as_str().filter(|_| query["attachments"] == true);
        let attached = file.and_then(|file| fs::read_to_string(data.path(&format!("rooms/r/attachments/{file}"))).ok());
        let job = message["sets"]["job-text"].as_str().filter(|text| *text != "[redacted]");
        let texts = [message["message"].as_str(), job, attached.as_deref()];
        let (sender, at) = (message["agentName"].as_str().unwrap(), message["timestamp"].as_str().unwrap());
        query["from"].as_str().is_none_or(|from| from.eq_ignore_ascii_case(sender))
            && query["since"].as_str().is_none_or(|since| since <= at)
            && query["until"].as_str().is_none_or(|until| at <= until)
            && patterns.iter().all(|pattern: &Regex| texts.iter().flatten().any(|text| pattern.is_match(text)))
    };
    messages.iter().rev().filter(is_hit).map(|message| message["id"].clone()).collect()
}

fn all_hits(server: &mut Client, query: &Value) -> Vec<Value> {
    let (mut query, mut ids) = (query.clone(), Vec::new());
    loop {
        let mut page = server.call("search_messages", &query);
        ids.extend(page["messages"].as_array().unwrap().iter().map(|message| message["id"].clone()));
        query["cursor"] = page["cursor"].take();
        if query["cursor"].is_null() {
            return ids;
        }
    }
}

#[test]
fn hits_equal_a_plain_scan_on_files() {
    const KINDS_OF_CHANGE: usize = 10;
    for seed in 0..2 {
        let (data, rng) = (Data::with_room(), &mut Rng::with_seed(seed));
        append_foreign(&data, rng, FULL_LOG_BYTES);
        let mut servers = [data.server(), data.server()];
        let mut kinds = Vec::from_iter((0..KINDS_OF_CHANGE).chain(3..KINDS_OF_CHANGE));
        rng.shuffle(&mut kinds);
        let mut hits = 0;
        for (step, kind) in kinds.into_iter().enumerate() {
            // This builds every filter, so that the change has some to outdate.
            assert!(all_hits(&mut servers[0], &json!({ "query": "absent", "attachments": true })).is_empty());
            assert!(filters(&data).len() >= 2, "seed {seed}, step {step}");
            let fresh = disturb(&data, &mut servers[rng.usize(..2)], rng, kind);

            let log = fs::read_to_string(data.log()).unwrap();
            let messages = Vec::from_iter(log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()));
            let for_fresh = fresh.map(|word| (json!({ "query": word, "attachments": true }), vec![word]));
            for (query, patterns) in for_fresh.into_iter().chain([(); 12].map(|()| random_query(rng))) {
                let expected = plain_scan(&data, &messages, &query, &patterns);
                let found = all_hits(&mut servers[rng.usize(..2)], &query);
                assert_eq!(found, expected, "seed {seed}, step {step}, change {kind}: {query}");
                hits += found.len();
            }
        }
        assert!(hits > 300, "seed {seed} has only {hits} hits");
    }
}

/// A room in which only the first of many messages has the word `zeppelin`.
fn haystack() -> Data {
    let data = Data::with_room();
    let padding = "hay ".repeat(500);
    data.append(String::from_iter((0..3000).map(|n| line(n, if n == 0 { "zeppelin" } else { &padding }))));
    data
}

#[test]
fn only_a_search_builds_filters_and_they_stay_small_on_files() {
    let data = haystack();
    let mut server = data.server();
    server.send("a", "hello");
    assert!(filters(&data).is_empty());
    assert_eq!(server.call("search_messages", json!({ "query": "zeppelin", "attachments": true }))["count"], 1);
    let filter_bytes: u64 = filters(&data).iter().map(|path| path.metadata().unwrap().len()).sum();
    let percent = filter_bytes * 100 / data.log().metadata().unwrap().len();
    assert!((5..15).contains(&percent), "{percent}%");
}

#[cfg(target_os = "linux")]
#[test]
fn a_search_reads_little_of_the_log_on_files() {
    let data = haystack();
    data.cli(&["search", "zeppelin"]);
    let mut server = data.server();
    let io = format!("/proc/{}/io", server.pid());
    let bytes_read = || fs::read_to_string(&io).unwrap().split_whitespace().nth(1).unwrap().parse::<u64>().unwrap();
    for (query, count) in [
        (json!({ "query": "ZEPPELIN" }), 1),
        (json!({ "query": r"\b(zep+elin|airship)s?", "regex": true }), 1),
        (json!({ "query": "дирижабль" }), 0),
        (json!({ "query": "気球" }), 0),
        (json!({ "query": "", "from": "nobody" }), 0),
        (json!({ "query": "hay", "since": "2025-01-01" }), 0),
    ] {
        let before = bytes_read();
        assert_eq!(server.call("search_messages", &query)["count"], count, "{query}");
        assert!(bytes_read() - before < data.log().metadata().unwrap().len() / 6, "{query}");
    }
}

#[test]
fn searches_that_build_filters_at_once_all_end_on_files() {
    let data = haystack();
    let counts = race(2, |_, start| {
        let mut server = data.server();
        start.wait();
        let queries =
            ["zeppelin", "zeppeli", "eppelin"].map(|word| json!({ "query": word, "attachments": word.len() == 7 }));
        queries.map(|query| server.begin("search_messages", query)).map(|id| server.finish(id)["count"].take())
    });
    assert_eq!(counts, [[1; 3]; 2]);
}

#[test]
fn a_search_does_without_a_filter_that_it_cannot_store_on_files() {
    let data = haystack();
    data.cli(&["search", "zeppelin"]);
    for path in filters(&data) {
        fs::remove_file(&path).unwrap();
        fs::create_dir(&path).unwrap();
    }
    assert_contains(data.cli(&["search", "zeppelin"]), &["r#1 "]);
}

#[test]
fn every_case_of_a_character_has_the_same_grams() {
    use agent_rooms_guest::model::{grams, sought};
    for letter in '\0'..'\u{20000}' {
        for case in sought::in_any_case(letter).into_iter().filter(|case| *case != letter) {
            let [ours, theirs] = [letter, case].map(|c| grams::of_query(&format!("ab{c}語")));
            assert_eq!(ours, theirs, "{letter:?} and {case:?}");
        }
    }
}
