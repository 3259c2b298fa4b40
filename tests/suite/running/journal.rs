//! The journal of an agent's turns, and `log`, which shows it.

use std::fs::{self, File};
use std::io::Write;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::process::Child;

use agent_rooms_tests::*;

use super::agent::Agent;
use super::played::Played;

/// A line of shell with which the client reports a block of its model's answer.
fn reporting(block: Value) -> String {
    format!("printf '%s\\n' '{}'\n", json!({ "type": "assistant", "message": { "content": [block] } }))
}

fn saying(text: &str) -> String {
    reporting(json!({ "type": "text", "text": text }))
}

fn running(command: &str) -> String {
    reporting(json!({ "type": "tool_use", "id": "1", "name": "Bash", "input": { "command": command } }))
}

fn take_one_turn(data: &Data, script: &str, prompt: &str) {
    assert_eq!(Agent::start(data, "ann", script, &["--max-turns", "1", prompt]).status(), Some(0));
}

#[test]
fn log_shows_turns_and_keeps_an_agent_s_words_text() {
    let data = Data::with_room();
    let forgery = "\u{1b}]0;title\u{7}\u{9b}2J\r\u{202e}\n2030-01-01 00:00:00 ann ends its turn";
    take_one_turn(&data, &(saying(forgery) + &running("make test")), &format!("First {forgery}"));
    take_one_turn(&data, &saying("All is well."), "Second.");

    let log = data.cli(&["log", "ann"]);
    assert_contains(
        &log,
        &["ann starts turn 1 (your prompt)", "First", "ann says:", "make test", "12 tokens in, 3 out"],
    );
    let json = data.cli(&["log", "ann", "--json"]);
    for text in [&log, &json] {
        assert!(!text.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'), "{text:?}");
    }
    assert!(!log.contains("\n2030"), "{log}");
    let lines = json.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    // The notices say that this client has started neither our server nor our hooks.
    let lines = Value::from_iter(lines.filter(|line| line["kind"] != "notice"));
    let kinds = json!(["turnStarted", "said", "action", "turnEnded", "turnStarted", "said", "turnEnded"]);
    assert_eq!(pluck(&lines, "kind"), kinds);
    assert_contains(lines[0]["prompt"].as_str().unwrap(), &[forgery]);

    let latest = data.cli(&["log", "ann", "-n", "1"]);
    assert!(latest.contains("All is well.") && !latest.contains("make test"), "{latest}");
    #[cfg(unix)]
    assert_eq!(data.path("runs/ann/journal.1.jsonl").metadata().unwrap().permissions().mode() & 0o077, 0);
    for name in ["bob", "", "..", "../runs/ann"] {
        assert_contains(refusal(&mut data.command(&["log", name]), ""), &["no agent named", "These have: ann"]);
    }
}

#[test]
fn on_files_a_journal_that_was_cut_in_mid_line_goes_on() {
    // On a database, a run that was killed keeps its name until its lease has expired.
    let data = Data::on_files();
    data.cli(&["create", "r"]);
    let mut killed = Played::start(&data, "ann", &["First."]);
    killed.next_turn();
    drop(killed);
    let mut journal = File::options().append(true).open(data.path("runs/ann/journal.1.jsonl")).unwrap();
    journal.write_all(b"{\"time\":\"2030-01-01T00:00:00Z\",\"kind\":\"said\",\"text\":\"torn \xe8\xaa").unwrap();
    assert_contains(data.cli(&["log", "ann"]), &["First."]);

    take_one_turn(&data, "", "Second.");
    let log = data.cli(&["log", "ann"]);
    assert_contains(&log, &["First.", "its last turn was cut off", "Second.", "ends its turn"]);
    assert!(!log.contains("torn"), "{log}");
}

#[test]
fn a_journal_keeps_only_its_latest_lines() {
    let data = Data::with_room();
    // Each of these characters takes four bytes, so that 14 MiB are few lines.
    let flood = format!("for _ in $(seq 1900); do {} done\n", saying(&"🎉".repeat(1950)));
    take_one_turn(&data, &(saying("The first words.") + &flood + &saying("The last words.")), "Go.");

    let files = fs::read_dir(data.path("runs/ann")).unwrap().map(Result::unwrap);
    let journal = files.filter(|file| file.file_name().to_string_lossy().starts_with("journal"));
    let bytes: u64 = journal.map(|file| file.metadata().unwrap().len()).sum();
    assert!((4 << 20..9 << 20).contains(&bytes), "{bytes} bytes");
    let log = data.cli(&["log", "ann"]);
    assert!(log.contains("The last words.") && !log.contains("The first words."));
}

/// It follows for ever, so it must be ended even if the test fails.
struct Follower(Child);

impl Drop for Follower {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn following_shows_each_turn_once_and_outlasts_an_erasure() {
    let data = Data::with_room();
    take_one_turn(&data, &saying("Said before."), "Go.");
    let output = File::create(data.path("followed")).unwrap();
    let _follower = Follower(data.command(&["log", "ann", "--follow"]).stdout(output).spawn().unwrap());
    let shows = |text: &str| eventually(text, || data.read("followed").contains(text));
    shows("Said before.");
    take_one_turn(&data, &saying("Said meanwhile."), "Go.");
    shows("Said meanwhile.");
    data.cli(&["clear", "r", "--confirm"]);
    take_one_turn(&data, &saying("Said afterwards."), "Go.");
    shows("Said afterwards.");
    assert_eq!(data.read("followed").matches("Said ").count(), 3);
}
