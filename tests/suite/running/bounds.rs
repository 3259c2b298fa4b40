//! What ends a turn or a run: its budget, and a person.

use agent_rooms_tests::*;

use super::agent::{Agent, command};
use super::troubles::{state_of, usage_limit};

const EDITS_FOR_EVER: &str = r#"echo $$ >"$here/staged-pid"; mv "$here/staged-pid" "$here/pid"; sleep 300"#;

fn start_endless_turn<'a>(data: &'a Data, flags: &[&str]) -> Agent<'a> {
    data.cli(&["task", "add", "r", "T", "work"]);
    let ann = Agent::start(data, "ann", EDITS_FOR_EVER, flags);
    eventually("the client has started", || data.path("ann/pid").exists());
    ann
}

fn has_client_ended(agent: &Agent) -> bool {
    has_ended(agent.file("pid").trim())
}

#[test]
fn no_turn_starts_once_the_tokens_are_spent() {
    let data = Data::with_room();
    for id in ["A", "B", "C"] {
        data.cli(&["task", "add", "r", id, "work"]);
    }
    let script = "agent-rooms task done r $(echo A B C | cut -d ' ' -f $((turn + 1))) >&2";
    // Each turn of the stand-in uses 15 tokens.
    let mut ann = Agent::start(&data, "ann", script, &["--max-tokens", "20"]);
    assert_eq!((ann.status(), ann.turns()), (Some(1), 2));
    assert_eq!(["A", "B", "C"].map(|id| state_of(&data, id)), ["done", "done", "ready"]);
    assert_contains(data.cli(&["board", "r"]), &["I have stopped: the budget is spent: max-tokens is 20"]);
}

#[test]
fn failed_attempts_count_towards_the_budget() {
    let data = Data::with_room().with_durations(&[("first-retry-pause", 10)]);
    let script = r#"echo '{"type":"result","is_error":true,"result":"Odd","usage":{"input_tokens":50}}'; exit 1"#;
    let mut ann = Agent::start(&data, "ann", script, &["--max-tokens", "20", "Go."]);
    assert_eq!((ann.status(), ann.turns()), (Some(1), 1));
}

#[test]
fn the_time_limit_ends_a_turn_and_a_wait() {
    for script in [EDITS_FOR_EVER.into(), usage_limit(3600)] {
        let data = Data::with_room();
        let mut ann = Agent::start(&data, "ann", &script, &["--max-time", "2s", "Go."]);
        assert_eq!(ann.status(), Some(1));
        assert_contains(ann.file("output"), &["time"]);
    }
}

#[test]
fn a_cancellation_ends_the_turn_and_the_agent_goes_on() {
    let data = Data::with_room();
    let ann = start_endless_turn(&data, &[]);
    data.write("ann/script", "");
    data.cli(&["task", "cancel", "r", "T"]);
    ann.says("interrupted");
    assert!(has_client_ended(&ann));
    data.cli(&["task", "add", "r", "U", "other work"]);
    ann.says("(task U");
}

#[test]
fn a_kick_or_a_deletion_ends_the_turn_and_the_run() {
    for words in [&["kick", "r", "ann"][..], &["delete", "r", "--confirm"]] {
        let data = Data::with_room();
        let mut ann = start_endless_turn(&data, &[]);
        data.cli(words);
        assert_eq!(ann.status(), Some(1));
        assert!(has_client_ended(&ann));
    }
}

#[test]
fn a_turn_that_is_being_ended_cannot_undo_a_kick_or_a_cancellation() {
    for (words, undo, answer) in [
        (&["kick", "r", "ann"][..], "send r back", "was kicked"),
        (&["task", "cancel", "r", "T"], "task done r T", "cancelled"),
    ] {
        let data = Data::with_room().with_durations(&[("keeper-grace", 60_000)]);
        data.cli(&["task", "add", "r", "T", "work"]);
        let last_words = format!(r#"trap '' TERM; agent-rooms {undo} 2>"$here/answer"; exit"#);
        let script = format!(r#"last() {{ {last_words}; }}; trap last TERM; touch "$here/started"; sleep 300 & wait"#);
        let ann = Agent::start(&data, "ann", &script, &[]);
        eventually("the client has started", || data.path("ann/started").exists());
        data.cli(words);
        ann.says("interrupted");
        assert_contains(ann.file("answer"), &[answer]);
    }
}

#[test]
fn a_signal_ends_the_turn_and_keeps_the_task_for_the_next_run() {
    let data = Data::with_room();
    let mut ann = start_endless_turn(&data, &[]);
    signal(ann.process.id(), "TERM");
    assert_eq!(ann.status(), Some(0));
    assert!(has_client_ended(&ann));
    let mut ann = Agent::start(&data, "ann", "agent-rooms task done r T >&2", &["--max-turns", "1"]);
    assert_eq!((ann.status(), state_of(&data, "T")), (Some(0), json!("done")));
}

#[test]
fn a_limit_that_makes_no_sense_is_refused_with_an_example() {
    let data = Data::with_room();
    for (flag, value, advice) in [
        ("--max-time", "8", "8h"),
        ("--silence", "soon", "20m"),
        ("--max-time", "0s", "longer than"),
        ("--max-cost", "1,50", "0.50"),
        ("--max-cost", "nan", "0.50"),
    ] {
        let output = run(&mut command(&data, "ann", &[flag, value]), "");
        assert_eq!(output.status.code(), Some(2));
        assert_contains(String::from_utf8_lossy(&output.stderr), &[flag, advice]);
    }
}
