//! A person stops one agent.

use agent_rooms_tests::*;

use super::kit::{Team, WORKS};
use super::running::PASSES;
use crate::running::agent::gate;
use crate::running::board::row_of;
use crate::running::troubles::RATE_LIMIT;

const BEGINS_AND_HANGS: &str = r#"echo half >half.txt; agent-rooms call claim '{"keys":["half.txt"]}' >&2
    agent-rooms stop r bob 2>"$here/refusal"; echo $$ >"$here/pid"; touch "$here/has-run"; sleep 300"#;

#[test]
fn its_work_goes_to_another_with_no_setback_and_the_next_run_starts_it_again() {
    let team = Team::new(PASSES);
    team.lead(r#"if is_planning; then add B --for bob; until [ -e "$T/bob/prompt0" ]; do sleep 0.02; done; add A; fi"#);
    team.worker("ann", BEGINS_AND_HANGS).worker("bob", &format!("{}; {WORKS}", gate("go")));
    let running = team.start_run(&["Two things"]);
    team.awaits_file("ann/has-run");
    assert_contains(team.data.read("ann/refusal"), &["Ask a person"]);
    assert_contains(team.data.cli(&["who", "r", "--json"]), &["half.txt"]);
    assert_contains(refusal(&mut team.data.command(&["stop", "r", "anne"]), ""), &["'anne' is not running"]);

    team.data.cli(&["--agent", "kim", "stop", "r", "ann"]);
    running.says("has stopped: kim told it to stop");
    assert!(has_ended(team.data.read("ann/pid").trim()));
    assert_eq!(team.task("A")["state"], "ready");
    assert!(!team.data.cli(&["who", "r", "--json"]).contains("half.txt"));
    let board = team.data.cli(&["board", "r"]);
    assert_contains(&board, &["Needs you: nothing", "kim told it to stop"]);
    let orders = Vec::from_iter(team.data.stored().into_iter().filter(|line| line["message"] == "stopped ann"));
    assert_eq!(pluck(&orders.into(), "agentName"), json!(["kim"]));

    team.data.write("bob/go", "");
    running.ends_with(0);
    assert_eq!(team.files("team/r"), "A.txt B.txt a.txt half.txt");
    assert!(!team.data.stored().iter().any(|line| line.to_string().contains(r#""setbacks":1"#)));

    team.script("lead", "if is_planning; then add C --for ann; fi");
    team.script("ann", WORKS);
    assert_contains(team.run(&["One more"], 0), &["1 of 1 landed"]);
}

#[test]
fn finished_work_is_still_handed_in_and_a_wait_for_a_limit_ends() {
    let team = Team::new(PASSES);
    team.lead("if is_planning; then add A --for ann; add B --for bob; fi");
    team.worker("ann", &format!(r#"{WORKS}; touch "$here/has-run"; sleep 300"#)).worker("bob", RATE_LIMIT);
    let running = team.start_run(&["Two things"]);
    team.awaits_file("ann/has-run");
    eventually("bob waits", || row_of(&team.data, "bob")["state"] == "waiting");
    team.data.cli(&["stop", "r", "ann"]);
    team.data.cli(&["stop", "r", "bob"]);
    assert_contains(running.ends_with(1), &["B has no agent that can take it", "1 of 2 landed"]);
}
