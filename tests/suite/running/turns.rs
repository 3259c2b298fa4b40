//! What starts a turn, and what does not.

use std::fs;

use agent_rooms_tests::*;

use super::agent::{Agent, command, gate};

#[test]
fn an_unfinished_task_brings_one_reminder_and_then_shows_as_stuck() {
    let data = Data::with_room();
    let mut ann = Agent::start(&data, "ann", "", &["--max-turns", "3"]);
    data.cli(&["--agent", "lead", "task", "add", "r", "T", "work"]);
    ann.says("shows as stuck");
    assert_eq!(ann.turns(), 2);
    assert_contains(ann.file("prompt1"), &["You ended your turn", r#""T""#]);
    assert_contains(ann.file("output"), &["turn 1 (task T)", "12 tokens in, 3 out"]);
    let board: Value = serde_json::from_str(&data.cli(&["board", "r", "--json"])).unwrap();
    assert_contains(board["stuck"][0]["text"].to_string(), &["stopped without ending it"]);
    assert_contains(data.server().unread("lead").concat(), &["stopped without ending T"]);
    data.write("ann/script", "agent-rooms task done r T >&2");
    data.cli(&["send", "r", "@ann go on"]);
    assert_eq!((ann.status(), ann.turns()), (Some(0), 3));
}

#[test]
fn one_ready_task_costs_one_turn_and_a_lead_takes_none() {
    let (data, script) = (Data::with_room(), "agent-rooms task done r T >&2");
    let agents = [("ann", script, "--guard"), ("bob", script, "--guard"), ("lead", "", "--no-tasks")]
        .map(|(name, script, flag)| Agent::start(&data, name, script, &[flag]));
    data.cli(&["--agent", "lead", "task", "add", "r", "T", "work"]);
    agents[2].says("ends turn 1");
    assert_eq!([agents[0].turns() + agents[1].turns(), agents[2].turns()], [1, 1]);
    assert_contains(agents[2].file("prompt0"), &["finished T"]);
}

#[test]
fn two_agents_cannot_keep_each_other_going_but_a_person_can() {
    let data = Data::with_room();
    let [ann, bob] = [("ann", "bob"), ("bob", "ann")]
        .map(|(name, other)| Agent::start(&data, name, &format!("agent-rooms send r '@{other} thanks' >&2"), &[]));
    data.cli(&["--agent", "cy", "send", "r", "@ann hello"]);
    ann.says("has spent 10 turns in a row");
    bob.says("ends turn 10");
    assert_eq!([ann.turns(), bob.turns()], [10, 10]);
    data.cli(&["send", "r", "@ann it is me", "--person"]);
    ann.says("ends turn 11");
    assert_contains(ann.file("prompt10"), &["thanks", "it is me"]);
}

#[test]
fn a_pause_holds_turns_back_until_it_ends() {
    let data = Data::with_room();
    let ann = Agent::start(&data, "ann", "", &[]);
    data.cli(&["pause", "r"]);
    ann.says("rests: Room 'r' is paused");
    data.cli(&["send", "r", "@ann why?", "--person"]);
    ann.says("ends turn 1");
    assert!(!ann.file("output").contains("wait_for_messages"), "{}", ann.file("output"));
    assert_contains(ann.file("prompt0"), &["paused the room", "why?"]);
    data.cli(&["resume", "r"]);
    ann.says("ends turn 2");
    assert_contains(ann.file("prompt1"), &["resumed the room"]);
}

#[test]
fn in_a_pause_a_question_is_answered_however_much_mail_is_before_it() {
    let data = Data::with_room();
    let mut server = data.server();
    for _ in 0..30 {
        server.send("bob", &format!("@ann {}", "x".repeat(990)));
    }
    data.cli(&["pause", "r"]);
    let ann = Agent::start(&data, "ann", "", &[]);
    ann.says("rests: Room 'r' is paused");
    data.cli(&["send", "r", "@ann what are you doing?", "--person"]);
    ann.says("ends turn 1");
    assert_contains(ann.file("prompt0"), &["what are you doing?"]);
}

#[test]
fn a_task_that_is_sent_back_within_its_turn_gets_a_turn_of_its_own() {
    let data = Data::with_room();
    data.cli(&["task", "add", "r", "T", "work", "--reviewer", "rev"]);
    let script = format!(r#"agent-rooms task done r T >&2; touch "$here/done$turn"; {}"#, gate("go$turn"));
    let ann = Agent::start(&data, "ann", &script, &[]);
    for turn in 0..3 {
        eventually("it has handed in", || data.path(&format!("ann/done{turn}")).exists());
        data.cli(&["task", "reject", "r", "T", "--note", "Not yet."]);
        data.write(&format!("ann/go{turn}"), "");
    }
    ann.says("turn 4 (task T");
    assert!(!data.server().history().concat().contains("without ending"));
}

#[test]
fn a_name_runs_once_and_resumes_or_begins_anew() {
    let data = Data::with_room();
    let mut ann = Agent::start(&data, "ann", "", &["Go.", "--", "--model", "two words"]);
    ann.says("ends turn 1");
    assert_contains(refusal(&mut command(&data, "ann", &[]), ""), &["running already"]);
    let _served = data.server_with(&["--agent", "bob"]);
    let mut impatient = command(&data, "bob", &[]);
    assert_contains(refusal(impatient.env("AGENT_COMM_TEST_DURATIONS", "serves-for=0"), ""), &["live server"]);
    data.cli(&["kick", "r", "ann"]);
    assert_eq!(ann.status(), Some(1));

    let forgetful = r#"case "$*" in *--resume*) echo 'No conversation found' >&2; exit 1; esac"#;
    let mut ann = Agent::start(&data, "ann", forgetful, &["--max-turns", "1", "Again."]);
    assert_eq!(ann.status(), Some(0));
    assert!(ann.file("arguments0").ends_with("--model two words\n"));
    assert_eq!(
        [1, 2].map(|turn| ann.file(&format!("arguments{turn}")).contains("--resume the-session")),
        [true, false]
    );
    assert!(!ann.file("arguments2").contains("s3cr"));
}

#[test]
fn killing_it_ends_even_what_its_client_has_let_go() {
    let data = Data::with_room().with_durations(&[("keeper-grace", 50)]);
    let script = r#"(trap '' TERM; setsid sh -c 'echo $$ >"$0"; exec sleep 300' "$here/stray" &); sleep 300"#;
    let ann = Agent::start(&data, "ann", script, &["Go."]);
    eventually("it has started", || fs::read_to_string(data.path("ann/stray")).is_ok_and(|pid| pid.ends_with('\n')));
    let state = format!("/proc/{}/stat", ann.file("stray").trim());
    drop(ann);
    eventually("it has ended", || fs::read_to_string(&state).map_or(true, |state| state.contains(") Z")));
}
