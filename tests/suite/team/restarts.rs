//! A team that is interrupted or killed, and started again.

use agent_rooms_tests::*;

use super::kit::{Team, WORKS};
use super::running::PASSES;
use crate::worktrees::project::Project;

const HANGS: &str = r#"touch "$here/hangs"; sleep 300"#;

#[test]
fn a_kill_before_during_or_after_the_planning_plans_nothing_twice() {
    let team = Team::of(Project::with_durations(&[("serves-for", 500)]), PASSES);
    team.lead(HANGS).worker("ann", &format!("[ $id = A ] || {{ {HANGS}; }}; {WORKS}"));
    let run = team.start_run(&["Two things"]);
    team.awaits_file("lead/hangs");
    run.kill();

    team.script("lead", "add A; sleep 300");
    let run = team.start_run(&["Two things"]);
    run.says("A        landed");
    run.kill();

    team.script("lead", "add B");
    let run = team.start_run(&["Two things"]);
    team.awaits_file("ann/hangs");
    eventually("it is planned", || team.data.cli(&["read", "r"]).contains("has planned job 1"));
    run.kill();

    team.script("ann", WORKS);
    assert_contains(team.run(&["Two things"], 0), &["Going on with the job", "2 of 2 landed"]);
    let prompts = team.prompts("lead");
    let told_of_a = r#"add only what is missing, or nothing.
[{"id":"A","state":"done""#;
    assert_eq!(Vec::from_iter(prompts.iter().map(|prompt| prompt.contains(told_of_a))), [false, false, true]);
}

#[test]
fn ctrl_c_saves_the_work_and_a_different_job_must_say_what_becomes_of_it() {
    let team = Team::new(PASSES);
    team.worker("ann", &format!("echo half >half.txt; {HANGS}"));
    let run = team.start_run(&["One thing"]);
    team.awaits_file("ann/hangs");
    assert_contains(run.interrupt(1), &["The job was interrupted, with job-1 unfinished", "0 of 1 landed"]);
    assert_contains(team.run(&["Another thing"], 1), &["different job that is unfinished", "job-1", "--new"]);

    team.script("ann", "finish");
    team.run(&[], 0);
    assert_eq!(team.files("team/r"), "a.txt half.txt");

    team.script("ann", &format!("touch \"$here/again\"; {HANGS}"));
    let run = team.start_run(&["A mistake"]);
    team.awaits_file("ann/again");
    run.interrupt(1);
    team.script("ann", WORKS);
    assert_contains(team.run(&["What was meant", "--new"], 0), &["Cancelled what was left of the last job: job-2"]);
    assert_eq!(team.files("team/r"), "a.txt half.txt job-3.txt");
}
