//! When `run` ends a client, and that nothing of a turn is left behind.

use agent_rooms_tests::*;

use super::agent::Agent;

/// Writes the ids of the keeper, the client, a child of the client, and a child that has left its process group.
const FAMILY: &str = r#"sleep 300 & child=$!; setsid sleep 300 >/dev/null 2>&1 &
until [ "$(cut -d ' ' -f 5 /proc/$!/stat)" = $! ]; do sleep 0.02; done
echo $PPID $$ $child $! >"$here/staged-ids"; mv "$here/staged-ids" "$here/ids"; wait"#;

fn start_family(data: &Data) -> (Agent<'_>, [u32; 4]) {
    let ann = Agent::start(data, "ann", FAMILY, &["Go."]);
    eventually("the client has started", || data.path("ann/ids").exists());
    let ids = Vec::from_iter(ann.file("ids").split_whitespace().map(|id| id.parse().unwrap()));
    (ann, ids.try_into().unwrap())
}

#[test]
fn a_silent_turn_is_ended_and_fails() {
    let data = Data::with_room();
    let ann = Agent::start(&data, "ann", "exec sleep 300", &["--silence", "300ms", "Go."]);
    ann.says("failed: it showed no sign of life for 300ms");
}

#[test]
fn a_turn_that_shows_signs_of_life_may_outlast_the_silence() {
    let data = Data::with_room();
    let script = "for _ in $(seq 40); do printf . >&2; sleep 0.1; done";
    let mut ann = Agent::start(&data, "ann", script, &["--silence", "3s", "--max-turns", "1", "Go."]);
    assert_eq!((ann.status(), ann.turns()), (Some(0), 1));
}

#[test]
fn a_client_that_stays_after_its_result_is_ended_and_its_turn_is_good() {
    let data = Data::with_room().with_durations(&[("lingering", 50)]);
    data.cli(&["send", "r", "@ann hello"]);
    let script = r#"echo $$ >"$here/pid"; trap 'echo "{\"type\":\"result\",\"is_error\":true}"; exit 1' TERM
        echo '{"type":"assistant"}'; echo '{"type":"result"}'; sleep 300"#;
    let mut ann = Agent::start(&data, "ann", script, &["--max-turns", "1"]);
    assert_eq!((ann.status(), ann.turns()), (Some(0), 1));
    assert!(has_ended(ann.file("pid").trim()));
    assert!(data.server().unread("ann").is_empty());
}

#[test]
fn a_stop_ends_a_client_that_floods_its_output_and_ignores_the_signal() {
    let data = Data::with_room().with_durations(&[("keeper-grace", 50)]);
    let script = r#"trap '' TERM; echo $$ >"$here/pid"; touch "$here/begun"; exec yes '{"type":"assistant"}'"#;
    let mut ann = Agent::start(&data, "ann", script, &["Go."]);
    eventually("the client has started", || data.path("ann/begun").exists());
    signal(ann.process.id(), "TERM");
    assert_eq!(ann.status(), Some(0));
    eventually("the client has ended", || has_ended(ann.file("pid").trim()));
}

#[test]
fn no_client_outlives_a_kill_of_run_and_its_keeper() {
    let data = Data::with_room();
    let (ann, [keeper, client, child, stray]) = start_family(&data);
    // Neither may get the chance to tidy up after the other.
    signal(ann.process.id(), "STOP");
    signal(keeper, "KILL");
    drop(ann);
    eventually("the client and its child have ended", || has_ended(client) && has_ended(child));

    let script = format!(r#"cat /proc/{stray}/stat >"$here/stray-state" 2>/dev/null"#);
    let mut ann = Agent::start(&data, "ann", &script, &["--max-turns", "1", "Again."]);
    assert_eq!(ann.status(), Some(0));
    let state = ann.file("stray-state");
    assert!(state.is_empty() || state.contains(") Z"), "the next turn began beside {state}");
}

#[test]
fn a_turn_leaves_the_processes_of_other_agents_alone() {
    let data = Data::with_room();
    let (_ann, ids) = start_family(&data);
    assert_eq!(Agent::start(&data, "an", "", &["--max-turns", "1", "Go."]).status(), Some(0));
    assert!(!ids.into_iter().any(has_ended));
}
