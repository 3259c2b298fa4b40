//! A team's budget, what it is allowed, and how long its agents may be silent.

use agent_rooms_tests::*;

use super::kit::{Team, WORKS};
use super::running::PASSES;
use crate::running::agent::gate;

#[test]
fn the_budget_is_for_the_whole_job_and_counts_on_until_it_is_raised() {
    let team = Team::new(&format!("{PASSES}\nmax-tokens = 30"));
    team.lead("add A; add B --needs A").worker("ann", WORKS);
    for _ in 0..2 {
        let output = team.run(&["Two things"], 1);
        assert_contains(output, &["max-tokens is 30, and 30 have been used", "B is still to do", "1 of 2 landed"]);
        assert_eq!(team.prompts("ann").len(), 1);
    }
    team.set(&format!("{PASSES}\nmax-tokens = 100"));
    assert_contains(team.run(&["Two things"], 0), &["2 of 2 landed", "for 45 tokens"]);
}

#[test]
fn edits_of_the_file_count_from_the_next_turn_and_a_broken_one_changes_nothing() {
    let team = Team::new(PASSES);
    team.worker("ann", &format!("{}; {WORKS}", gate("go$turn")));
    ["A", "B", "C"].into_iter().for_each(|id| team.add_task(id, &[]));
    let run = team.start_run(&[]);
    team.awaits_file("ann/prompt0");
    team.set(&format!("{PASSES}\nallow = [\"ruff\"]"));
    team.data.write("ann/go0", "");
    team.awaits_file("ann/prompt1");
    team.set("check = ");
    team.data.write("ann/go1", "");
    team.awaits_file("ann/prompt2");
    run.says("keeps its last good settings");
    let may_lint = |turn| team.data.read(&format!("ann/arguments{turn}")).contains("ruff");
    assert_eq!([0, 1, 2].map(may_lint), [false, true, true]);

    team.set(&format!("{PASSES}\nmax-time = \"1ms\""));
    assert_contains(run.ends_with(1), &["can be read again", "C        is interrupted: the budget is spent"]);
}

#[test]
fn a_tool_that_runs_the_check_gets_its_timeout_and_not_the_silence() {
    let team = Team::new("check = \"test -e a.txt\"\ncheck-timeout = \"10m\"");
    let runs = |command: &str| {
        let call = json!({ "type": "tool_use", "id": "1", "name": "Bash", "input": { "command": command } });
        format!("echo '{}'", json!({ "type": "assistant", "message": { "content": [call] } }))
    };
    // Ann is let go only once the same silence has ended the turn of Bob, who has begun after her.
    let checks = format!(r#"{}; touch "$T/bob/go"; {}; {WORKS}"#, runs("test -e a.txt"), gate("go"));
    team.agent("ann", r#"silence = "3s""#, &checks);
    team.agent("bob", r#"silence = "3s""#, &format!("{}; {}; sleep 300", gate("go"), runs("make")));
    team.add_task("A", &["--for", "ann"]);
    let run = team.start_run(&["--stay"]);
    team.awaits_file("bob/go");
    team.add_task("B", &["--for", "bob"]);
    run.says("bob  B        its turn has failed");
    team.data.write("ann/go", "");
    run.says("ann  A        landed");
    assert_eq!(team.prompts("ann").len(), 1);
}
