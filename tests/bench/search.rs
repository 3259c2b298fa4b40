//! Searches beside ripgrep, on a few words and on real prose and code.
//!
//! The real text is the checkout's docs and source, or the files under the directory that `BENCH_TEXT` names.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use agent_rooms_tests::*;
use fastrand::Rng;

use crate::history::WORDS;
use crate::measure::*;

/// Each of these is added to [`HITS`] messages, and is in no other.
const PLANTED: [&str; 8] =
    ["Contraption", "item-123456", "Дирижабль", "飛行船", "気球", "wxyz2468stuv", "the of the of", "q§"];
/// This is in as many attachments, and in no message.
const ATTACHED: &str = "Dirigible";
const HITS: u64 = 5;
const MESSAGES_PER_ATTACHMENT: u64 = 1000;
const TURNS: usize = 5;

/// Gives the text of a message.
type Writer<'w> = &'w dyn Fn(&mut Rng) -> String;

pub fn beside_ripgrep(subject: &Subject, figures: &mut Figures) {
    if !subject.is_ours {
        return;
    }
    let words = Vec::from_iter(WORDS.split(' '));
    let few_words = |rng: &mut Rng| [(); 20].map(|()| words[rng.usize(..words.len())]).join(" ");
    let lines = real_lines();
    let real_text = |rng: &mut Rng| {
        let start = rng.usize(..lines.len());
        lines[start..lines.len().min(start + rng.usize(1..=4))].join("\n")
    };
    for &size in &subject.sizes {
        for (name, writer) in [("few words", &few_words as Writer), ("real text", &real_text)] {
            let data = subject.data();
            write_room(&data, size, writer);
            measure(subject, &data, size, &format!("{size}, {name}"), figures);
        }
    }
}

fn measure(subject: &Subject, data: &Data, size: u64, title: &str, figures: &mut Figures) {
    let mut server = subject.start(data);
    assert_eq!(server.call("get_message_count", json!({ "roomName": "r" }))["count"], size);
    let mut search = |query: &Value, hits: u64| {
        let (page, ms) = timed(|| server.call("search_messages", query));
        assert_eq!(page["count"], hits, "{query}");
        ms
    };
    let ripgrep = |arguments: &[&str], paths: &[PathBuf], hits: u64| {
        let mut command = Command::new("rg");
        command.args(["--count", "--no-filename"]).args(arguments).args(paths);
        let (counts, ms) = timed(|| stdout(&mut command, ""));
        assert_eq!(counts.lines().map(|count| count.parse::<u64>().unwrap()).sum::<u64>(), hits, "{arguments:?}");
        ms
    };
    let log = [data.log()];
    let rare_word = json!({ "query": "contraption" });
    let attached = json!({ "query": "dirigible", "attachments": true });
    figures.add(format!("{title}: the first search, which builds the filter, ms"), search(&rare_word, HITS));
    figures.add(format!("{title}: the first search in attachments, ms"), search(&attached, HITS));

    let mut compare = |name: &str, query: Value, arguments: &[&str], paths: &[PathBuf], hits: u64| {
        let turns = [(); TURNS].map(|()| [search(&query, hits), ripgrep(arguments, paths, hits)]);
        figures.add_turns([format!("{title}: {name}"), format!("{title}: rg for the same")], &turns);
    };
    for (name, word) in [
        ("a rare word", "contraption"),
        ("a Cyrillic word", "дирижабль"),
        ("a Japanese word", "飛行船"),
        ("a Japanese word of two characters", "気球"),
        ("worst case, two letters", "q§"),
    ] {
        compare(name, json!({ "query": word }), &["-iF", word], &log, HITS);
    }
    let phrase = json!({ "query": "\"the of the of\"" });
    compare("worst case, a phrase of short, common words", phrase, &["-iF", "the of the of"], &log, HITS);
    for (name, pattern) in [
        ("a regex with a literal", r"item-12345[6]\b"),
        ("a regex with no literal", r"[g-z]{4}\d{4}[g-z]{4}"),
        ("a regex with no literal and word boundaries", r"\b[g-z]{4}\d{4}[g-z]{4}\b"),
    ] {
        compare(name, json!({ "query": pattern, "regex": true }), &["-i", pattern], &log, HITS);
    }
    let with_attachments = [data.log(), data.path("rooms/r/attachments")];
    compare("a word in attachments", attached, &["-iF", "dirigible"], &with_attachments, HITS);
    let since = timestamp((size - 1) / 10 * 10);
    let hundredth = &since[..since.len() - "0Z".len()];
    compare("since alone", json!({ "query": "", "since": since }), &["-F", hundredth], &log, (size - 1) % 10 + 1);

    let command =
        || timed(|| assert_eq!(data.cli(&["search", "contraption"]).matches(PLANTED[0]).count() as u64, HITS));
    figures.add(format!("{title}: a rare word, as a command, ms"), median(15, || command().1));
    let read = || timed(|| crate::floor::read_through(&data.log())).1;
    figures.add(format!("{title}: only reading the log, ms"), median(TURNS, read));
    let log_bytes = data.log().metadata().unwrap().len() as f64;
    figures.add(format!("{title}: the log, MB"), log_bytes / 1e6);
    figures.add(format!("{title}: the filters, % of the log"), filter_bytes(data) as f64 * 100.0 / log_bytes);
    figures.add(format!("{title}: memory, MiB"), peak_mib(server.pid()));
}

fn filter_bytes(data: &Data) -> u64 {
    let files = fs::read_dir(data.path("rooms/r/.index")).unwrap().map(Result::unwrap);
    let filters = files.filter(|file| file.file_name().to_string_lossy().starts_with("filter-"));
    filters.map(|file| file.metadata().unwrap().len()).sum()
}

fn timestamp(n: u64) -> String {
    format!("2025-01-01T{:02}:{:02}:{:02}.{:03}Z", n / 3_600_000, n / 60_000 % 60, n / 1000 % 60, n % 1000)
}

/// A tenth of the messages are respelt in Cyrillic, and a tenth in Japanese characters. Each has a random item number.
fn write_room(data: &Data, size: u64, writer: Writer) {
    let mut log = BufWriter::new(File::create(data.log()).unwrap());
    let rng = &mut Rng::with_seed(size);
    let spacing = size / HITS;
    for n in 0..size {
        let mut text = match rng.u8(..10) {
            0 => in_cyrillic(&writer(rng)),
            1 => in_japanese(&writer(rng)),
            _ => writer(rng),
        };
        text += &format!(" item-{}", rng.u32(200_000..1_000_000));
        let place = if n < spacing * HITS { n % spacing } else { u64::MAX };
        if let Some(word) = PLANTED.get(place as usize) {
            text += &format!(" {word}");
        }
        let mut attachment = String::new();
        if n % MESSAGES_PER_ATTACHMENT == 0 || place == 0 {
            let content = [(); 40].map(|()| writer(rng)).join("\n") + if place == 0 { ATTACHED } else { "" };
            let file = format!("0-{n}.txt");
            data.write(&format!("rooms/r/attachments/{file}"), &content);
            let about = json!({ "name": "a", "bytes": content.len(), "lines": content.lines().count(), "file": file });
            attachment = format!(r#","attachment":{about}"#);
        }
        let (id, sender, at) = (format!("00000000-0000-4000-8000-{n:012x}"), n % 5, timestamp(n));
        let (text, seq) = (json!(text), n + 1);
        writeln!(log, r#"{{"id":"{id}","agentName":"agent{sender}","message":{text},"timestamp":"{at}","mentions":[],"seq":{seq}{attachment}}}"#).unwrap();
    }
    log.into_inner().unwrap().sync_all().unwrap();
}

fn in_cyrillic(text: &str) -> String {
    let letters = Vec::from_iter("абцдефгхийклмнопщрстувшжыз".chars());
    let respell = |c: char| if c.is_ascii_lowercase() { letters[c as usize - 'a' as usize] } else { c };
    text.chars().map(respell).collect()
}

/// Each word becomes two of 2,000 kanji and a kana, and the spaces go.
fn in_japanese(text: &str) -> String {
    let respell = |word: &str| {
        let mut hasher = DefaultHasher::new();
        word.hash(&mut hasher);
        let hash = hasher.finish();
        let codes = [0x4e00 + hash % 2000, 0x4e00 + (hash >> 16) % 2000, 0x3041 + (hash >> 32) % 80];
        codes.map(|code| char::from_u32(code as u32).unwrap())
    };
    text.split_whitespace().flat_map(respell).collect()
}

/// The lines of the real text, without those that have a word which the searches must find only where it is planted.
fn real_lines() -> Vec<String> {
    let mut text = String::new();
    match std::env::var_os("BENCH_TEXT") {
        Some(dir) => add_text_under(dir.as_ref(), &mut text),
        None => ["docs", "guest/src", "wit", "host/page/src", "host/src/runner"]
            .iter()
            .for_each(|dir| add_text_under(&repository().join(dir), &mut text)),
    }
    let reserved = Vec::from_iter(PLANTED.iter().chain([&ATTACHED]).map(|word| word.to_lowercase()));
    let is_usable = |line: &&str| {
        let lower = line.to_lowercase();
        (1..1000).contains(&line.trim().len()) && !reserved.iter().any(|word| lower.contains(word))
    };
    text.lines().filter(is_usable).map(Into::into).collect()
}

fn add_text_under(dir: &Path, text: &mut String) {
    let mut paths = Vec::from_iter(fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()));
    paths.sort();
    for path in paths {
        if path.is_dir() {
            add_text_under(&path, text);
        } else if let Ok(more) = fs::read_to_string(&path) {
            *text += &more;
        }
    }
}
