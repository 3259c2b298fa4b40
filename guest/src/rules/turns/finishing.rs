//! When a run with `until-done` is over: no task can move on, and no agent is at work.

use super::memory::Memory;
use super::movement::{Team, describe};
use super::runs;
use crate::model::error::Result;
use crate::model::run::RunRecord;
use crate::model::task::{Plan, State, Task};
use crate::rules::facts::some_of;
use crate::rules::{Context, tasks};
use crate::store::Room;
use crate::wit::turns::{Run, RunEnd};

/// Agents that are started together need this long to show up, and to add the first tasks.
const MIN_TIME_MS: u64 = 5000;

/// Remembers which tasks had failed before this run could see them open.
pub fn note_failures(memory: &mut Memory, plan: &Plan, run: &RunRecord) {
    let is_old = |task: &Task| task.state == State::Failed && task.changed_ms <= Some(run.started_ms as i64);
    if memory.run_started_ms != run.started_ms {
        memory.run_started_ms = run.started_ms;
        memory.failed_before = plan.in_state(State::Failed).map(|task| task.id.clone()).collect();
    }
    memory.failed_before.retain(|id| plan.get(id).is_some_and(is_old));
}

pub fn end(cx: &Context, room: &dyn Room, run: &Run, memory: &Memory, is_paused: bool) -> Result<Option<RunEnd>> {
    let started_ms = runs::current(room, &run.agent_name)?.started_ms;
    if cx.now_ms().saturating_sub(started_ms) < run.min_time_ms.unwrap_or(MIN_TIME_MS) {
        return Ok(None);
    }
    let plan = tasks::plan(cx, room)?;
    let team = Team::of(cx, room, &plan)?;
    if team.is_at_work(&run.agent_name)? || team.can_move_a_task()? {
        return Ok(None);
    }

    let is_well_ended = |task: &Task| matches!(task.state, State::Done | State::Cancelled);
    let mut left = plan.all();
    left.retain(|task| !is_well_ended(task) && !memory.failed_before.contains(&task.id));
    if is_paused && (!left.is_empty() || plan.count() == 0) {
        // Whoever has paused the room may be about to put things right.
        return Ok(None);
    }
    if left.is_empty() {
        let why = if plan.count() == 0 { "the room has no tasks" } else { "all the room's tasks have ended" };
        return Ok(Some(RunEnd { reason: format!("is finished: {why}"), is_success: true }));
    }
    let left = Vec::from_iter(left.into_iter().map(describe));
    Ok(Some(RunEnd { reason: format!("has stopped: no task can move on. {}", some_of(&left)), is_success: false }))
}
