//! What `run` waits out, and what it stops for.

use std::fs;
use std::time::{SystemTime, UNIX_EPOCH};

use agent_rooms_tests::*;

use super::agent::{Agent, command};

pub const RATE_LIMIT: &str = r#"echo '{"type":"result","subtype":"success","is_error":true,"api_error_status":429,"result":"Slow down"}'; exit 1"#;
const QUICK_RETRIES: [(&str, u64); 2] = [("first-retry-pause", 10), ("second-retry-pause", 10)];

/// A script that meets a usage limit which ends in so many seconds.
pub fn usage_limit(seconds: u64) -> String {
    let resets_at = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() + seconds;
    let event =
        json!({ "type": "rate_limit_event", "rate_limit_info": { "status": "rejected", "resetsAt": resets_at } });
    format!("echo '{event}'; {RATE_LIMIT}")
}

pub fn state_of(data: &Data, id: &str) -> Value {
    data.server().call("list_tasks", json!({ "roomName": "r", "id": id }))["tasks"][0]["state"].clone()
}

#[test]
fn three_failures_tell_the_room_and_lose_neither_mail_nor_task() {
    let data = Data::with_room().with_durations(&[("first-retry-pause", 10), ("second-retry-pause", 10)]);
    data.cli(&["task", "add", "r", "T", "work"]);
    data.cli(&["send", "r", "@ann hello"]);
    let mut ann = Agent::start(&data, "ann", "echo 'out of credit' >&2; exit 3", &[]);
    assert_eq!((ann.status(), ann.turns()), (Some(1), 3));
    assert_contains(ann.file("prompt2"), &["hello", "cut short", r#""id":"T""#]);
    assert_contains(data.cli(&["board", "r"]), &["failed 3 times in a row: out of credit"]);
    assert_contains(data.read("runs/ann/log"), &["turn 1", "out of credit"]);
    assert_contains(data.cli(&["task", "list", "r"]), &["ready"]);
    assert_eq!(data.server().unread("ann"), ["@ann hello"]);
}

#[test]
fn a_turn_without_an_answer_is_a_failure_and_a_missing_client_is_named() {
    let data = Data::with_room().with_durations(&[("missing-client-pause", 10), ("longest-missing-client", 50)]);
    Agent::start(&data, "ann", "exit 0", &["Go."]).says("failed: the model did not answer");
    assert_contains(refusal(&mut command(&data, "bob", &["Go."]), ""), &["cannot start claude", "PATH"]);
    assert_contains(refusal(&mut data.command(&["run", "claude", "--room", "r"]), ""), &["--agent"]);
    assert_contains(
        refusal(&mut data.command(&["run", "claude", "--agent", "a", "--room", "x"]), ""),
        &["ROOM_NOT_FOUND"],
    );
}

#[test]
fn a_rate_limit_is_no_failure_however_often_it_comes() {
    let data = Data::with_room().with_durations(&[("first-limit-pause", 1)]);
    data.cli(&["task", "add", "r", "T", "work"]);
    data.cli(&["send", "r", "@ann hello"]);
    let script = format!("if [ $turn -lt 6 ]; then {RATE_LIMIT}; fi; agent-rooms task done r T >&2");
    let mut ann = Agent::start(&data, "ann", &script, &["--max-turns", "1"]);
    assert_eq!((ann.status(), ann.turns()), (Some(0), 7));
    assert_contains(ann.file("prompt6"), &["hello", r#""id":"T""#]);
    assert!(!ann.file("output").contains("failed"), "{}", ann.file("output"));
    assert_eq!(state_of(&data, "T"), "done");
}

#[test]
fn a_usage_limit_is_waited_for_with_the_task_kept_until_a_person_cancels_it() {
    let data = Data::with_room();
    data.cli(&["task", "add", "r", "T", "work"]);
    let ann = Agent::start(&data, "ann", &usage_limit(3600), &[]);
    ann.says("waits for its usage limit, until");
    eventually("the board shows the wait", || data.cli(&["board", "r"]).contains("waits for its usage limit"));
    assert_eq!((state_of(&data, "T"), ann.turns()), (json!("working"), 1));
    data.cli(&["task", "cancel", "r", "T"]);
    ann.says("stops waiting");
}

#[test]
fn a_task_that_was_finished_before_its_turn_failed_is_neither_repeated_nor_reopened() {
    let data = Data::with_room().with_durations(&QUICK_RETRIES);
    data.cli(&["task", "add", "r", "T", "paint the fence"]);
    data.cli(&["task", "add", "r", "U", "mow the lawn"]);
    let mut ann = Agent::start(&data, "ann", "agent-rooms task done r T >&2; exit 3", &[]);
    assert_eq!((ann.status(), ann.turns()), (Some(1), 4));
    assert_contains(ann.file("prompt1"), &["mow the lawn"]);
    assert_eq!(["T", "U"].map(|id| state_of(&data, id)), ["done", "ready"]);
}

#[test]
fn a_limit_of_more_than_twelve_hours_ends_the_run_and_frees_the_task() {
    let data = Data::with_room();
    data.cli(&["task", "add", "r", "T", "work"]);
    let mut ann = Agent::start(&data, "ann", &usage_limit(3 * 24 * 3600), &[]);
    assert_eq!((ann.status(), ann.turns()), (Some(1), 1));
    assert_contains(data.cli(&["board", "r"]), &["more than 12 hours"]);
    assert_eq!(state_of(&data, "T"), "ready");
}

#[test]
fn an_expired_login_stops_it_at_once() {
    let data = Data::with_room();
    let script = r#"echo '{"type":"result","is_error":true,"api_error_status":401,"result":"Invalid key"}'; exit 1"#;
    let mut ann = Agent::start(&data, "ann", script, &["Go."]);
    assert_eq!((ann.status(), ann.turns()), (Some(1), 1));
    assert_contains(ann.file("output").to_lowercase(), &["ann has stopped", "log"]);
}

#[test]
fn a_client_that_is_missing_for_a_moment_is_waited_for() {
    let data = Data::with_room().with_durations(&[("missing-client-pause", 50)]);
    let mut ann = Agent::start(&data, "ann", "", &["--max-turns", "1"]);
    fs::rename(data.path("ann/claude"), data.path("ann/updating")).unwrap();
    data.cli(&["send", "r", "@ann hello"]);
    ann.says("to be installed again");
    fs::rename(data.path("ann/updating"), data.path("ann/claude")).unwrap();
    assert_eq!((ann.status(), ann.turns()), (Some(0), 1));
    assert_contains(ann.file("prompt0"), &["hello"]);
}

#[test]
fn a_conversation_that_fails_at_every_resume_is_replaced_by_one_that_knows_the_task() {
    let data = Data::with_room().with_durations(&QUICK_RETRIES);
    data.cli(&["task", "add", "r", "T", "paint the fence"]);
    let script = r#"case "$*" in *--resume*) echo 'something odd' >&2; exit 1; esac"#;
    let mut ann = Agent::start(&data, "ann", script, &["--max-turns", "2"]);
    assert_eq!((ann.status(), ann.turns()), (Some(0), 5));
    assert_contains(ann.file("prompt4"), &["an agent in room", "paint the fence", "You ended your turn"]);
}

#[test]
fn a_prompt_that_fits_no_conversation_is_not_tried_for_ever() {
    let data = Data::with_room();
    let script =
        r#"echo '{"type":"result","is_error":true,"terminal_reason":"prompt_too_long","result":"Too long"}'; exit 1"#;
    let mut ann = Agent::start(&data, "ann", script, &["Go."]);
    assert_eq!((ann.status(), ann.turns()), (Some(1), 4));
}

#[test]
fn fresh_begins_a_new_conversation_once() {
    let data = Data::with_room();
    for flags in [&[][..], &[], &["--fresh"], &[]] {
        let flags = [flags, &["--max-turns", "1", "Go."]].concat();
        assert_eq!(Agent::start(&data, "ann", "", &flags).status(), Some(0));
    }
    let was_resumed = [0, 1, 2, 3].map(|turn| data.read(&format!("ann/arguments{turn}")).contains("--resume"));
    assert_eq!(was_resumed, [false, true, false, true]);
}
