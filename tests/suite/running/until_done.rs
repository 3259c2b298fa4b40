//! When `--until-done` ends a run, and with which status.

use agent_rooms_tests::*;

use super::agent::{Agent, gate};
use super::board::row_of;
use super::troubles::state_of;

fn room_without_grace() -> Data {
    Data::with_room().with_durations(&[("until-done", 0)])
}

#[test]
fn a_failed_task_fails_the_run_and_what_is_behind_it_is_not_waited_for() {
    let data = room_without_grace();
    data.cli(&["task", "add", "r", "A", "work"]);
    data.cli(&["task", "add", "r", "B", "more work", "--needs", "A"]);
    let mut ann = Agent::start(&data, "ann", "agent-rooms task fail r A >&2", &["--until-done"]);
    assert_eq!((ann.status(), ann.turns()), (Some(1), 1));
    assert_contains(ann.file("output"), &["no task can move on", "A has failed", "B is blocked"]);
}

#[test]
fn a_second_job_is_waited_for_while_it_is_planned_and_is_judged_alone() {
    let data = room_without_grace();
    data.cli(&["task", "add", "r", "A", "the first job"]);
    data.cli(&["task", "fail", "r", "A"]);
    let plans = format!("{}; agent-rooms task add r B work >&2", gate("go"));
    let _lead = Agent::start(&data, "lead", &plans, &["--no-tasks", "--max-turns", "1", "Plan."]);
    let mut ann = Agent::start(&data, "ann", "agent-rooms task done r B >&2", &["--until-done"]);
    eventually("it waits", || row_of(&data, "ann")["state"] == "idle");
    data.write("lead/go", "");
    assert_eq!((ann.status(), state_of(&data, "B")), (Some(0), json!("done")));
}

#[test]
fn a_worker_and_a_reviewer_who_never_agree_come_to_an_end() {
    let data = room_without_grace();
    let rev = Agent::start(&data, "rev", "agent-rooms task reject r T --note No. >&2", &[]);
    data.cli(&["task", "add", "r", "T", "work", "--reviewer", "rev"]);
    let mut ann =
        Agent::start(&data, "ann", "echo $turn | agent-rooms task done r T --attach - >&2", &["--until-done"]);
    assert_eq!((ann.status(), state_of(&data, "T")), (Some(1), json!("stuck")));
    assert_eq!([ann.turns(), rev.turns()], [5, 5]);
}
