//! One component under every host.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use agent_rooms_tests::*;

/// Whether `actual` has all that `expected` names. `null` stands for absent.
pub fn covers(actual: &Value, expected: &Value) -> bool {
    covers_with(actual, expected, Value::is_null)
}

/// A Python dataclass has every field, so what JSON leaves out is there `None`, `False`, 0 or an empty list.
fn is_empty(value: &Value) -> bool {
    [Value::Null, json!(false), json!(0), json!([])].contains(value)
}

fn covers_with(actual: &Value, expected: &Value, is_absent: fn(&Value) -> bool) -> bool {
    let covers = |actual, expected| covers_with(actual, expected, is_absent);
    match (expected, actual) {
        (Value::Null, _) => is_absent(actual),
        (Value::Object(fields), _) => fields.iter().all(|(name, field)| covers(&actual[name], field)),
        (Value::Array(expected), Value::Array(actual)) => {
            expected.len() == actual.len()
                && actual.iter().zip(expected).all(|(actual, expected)| covers(actual, expected))
        }
        _ => actual == expected,
    }
}

/// A case is a tool, its arguments, and part of its result or else `CODE: some words of the error`.
pub fn assert_passes_the_cases(call: impl FnMut(&str, &Value) -> Outcome) {
    assert_passes_the_cases_with(Value::is_null, call);
}

fn assert_passes_the_cases_with(is_absent: fn(&Value) -> bool, mut call: impl FnMut(&str, &Value) -> Outcome) {
    let cases: Vec<(String, Value, Value)> = serde_json::from_str(include_str!("../cases.json")).unwrap();
    for (tool, arguments, expected) in cases {
        let outcome = call(&tool, &arguments);
        let passed = match (&outcome, expected.as_str().and_then(|error| error.split_once(": "))) {
            (Err(error), Some((code, words))) => error.starts_with(code) && error.contains(words),
            (Ok(result), None) => covers_with(result, &expected, is_absent),
            _ => false,
        };
        assert!(passed, "{tool} {arguments} gave {outcome:?}, not {expected}");
    }
}

#[test]
fn the_cases_pass_through_mcp() {
    let data = Data::empty();
    let mut server = data.server();
    assert_passes_the_cases(|tool, arguments| server.try_call(tool, arguments));
}

#[test]
fn on_files_the_cases_pass_through_the_installed_packages() {
    let packages = Installed::new();
    for script in ["embedded.js", "embedded.py"] {
        let data = Data::empty();
        let mut embedded = packages.embed(script, &data);
        let is_absent = if script == "embedded.py" { is_empty } else { Value::is_null };
        assert_passes_the_cases_with(is_absent, |tool, arguments| embedded.call(tool, arguments));
        assert_contains(
            embedded.call("get_messages", &json!({ "roomName": "r", "offset": -1 })).unwrap_err(),
            &["offset"],
        );
    }
    stdout(&mut packages.script("specification.js", &Data::empty()), "");
    assert!(std::fs::read(packages.0.path("agent_rooms/agent-rooms.wasm")).unwrap() == agent_rooms::COMPONENT);
}

#[test]
fn on_files_every_export_works_in_a_fresh_instance_under_any_preopen() {
    let data = Data::empty();
    data.cli(&["component", "--out", "c.wasm"]);
    assert!(data.path("c.wasm").metadata().unwrap().len() < 3_800_000);
    let called = stdout(data.script("bare_host.py").arg("c.wasm").arg(Data::empty().dir()), "");
    let files = std::fs::read_dir(repository().join("wit")).unwrap();
    let files = files.map(|file| file.unwrap().path()).filter(|file| file.is_file());
    let wit: String = files.map(|file| std::fs::read_to_string(file).unwrap()).collect();
    let mut exported: Vec<_> = wit.lines().filter_map(|line| Some(line.split_once(": func(")?.0.trim())).collect();
    exported.sort();
    assert_eq!(called.lines().collect::<Vec<_>>(), exported);
}

#[test]
fn on_files_native_python_and_node_writers_share_a_room_under_kills() {
    let (data, packages) = (Data::with_room(), Installed::new());
    let (mut waiter, unfinished) = (data.server(), AtomicUsize::new(2));
    waiter.unread("waiter");
    let acknowledged = race(3, |n, _| {
        let (writer, mut rng, mut ids) =
            (["native", "embedded.js", "embedded.py"][n], fastrand::Rng::with_seed(n as u64), Vec::new());
        let draft = json!({ "agentName": writer, "roomName": "r", "message": if n == 0 { "m" } else { "@waiter" } });
        // The native writer goes flat out for as long as the others need.
        while n == 0 && unfinished.load(Ordering::SeqCst) > 0 {
            let mut server = data.server();
            ids.extend((0..500).map(|_| server.call("send_message", &draft)["messageId"].take()));
            server.begin("send_message", &draft);
        }
        let _finished = (n > 0).then(|| Finished(&unfinished));
        for _ in 0..if n > 0 { 4 } else { 0 } {
            let mut embedded = packages.embed(writer, &data);
            ids.extend((0..10).map(|_| embedded.call("send_message", &draft).unwrap()["messageId"].take()));
            (0..50).for_each(|_| embedded.begin("send_message", &draft));
            std::thread::sleep(Duration::from_micros(rng.u64(..30_000)));
        }
        ids
    });
    waiter.send("native", "last");
    let stored = data.stored();
    let ids: HashSet<_> = stored.iter().map(|message| &message["id"]).collect();
    assert!(ids.len() == stored.len() && acknowledged.iter().flatten().all(|id| ids.contains(id)));
    assert!(stored.iter().zip(1..).all(|(message, seq)| message["seq"] == seq));

    waiter.call("clear_room_messages", json!({ "roomName": "r", "confirm": true }));
    for script in ["embedded.js", "embedded.py"] {
        let wait = waiter.begin_waiting("waiter");
        packages
            .embed(script, &data)
            .call("send_message", &json!({ "agentName": "e", "roomName": "r", "message": script }))
            .unwrap();
        assert_eq!(texts(&waiter.finish(wait)), [script]);
    }
}

/// Counts down even when its thread panics.
struct Finished<'a>(&'a AtomicUsize);

impl Drop for Finished<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}

#[test]
fn on_files_the_packages_mark_mail_read_only_once_it_is_handled() {
    let packages = Installed::new();
    for script in ["receive.js", "receive.py"] {
        let data = Data::with_room();
        data.cli(&["send", "r", "once"]);
        assert_eq!(stdout(&mut packages.script(script, &data), ""), "once\nonce\n", "{script}");
    }
}
