//! Whether a turn that is under way must end, and whether one that was cut short is tried again.

use super::deciding::look_at_mail;
use super::{recording, runs, stopping};
use crate::model::error::Result;
use crate::model::task::{State, Task};
use crate::rules::{Context, guard, tasks};
use crate::wit::turns::{Assignment, Interruption, Run};

pub fn check_turn(
    cx: &Context,
    run: Run,
    assignment: Option<Assignment>,
    is_wrapping_up: bool,
) -> Result<Option<Interruption>> {
    let (agent, room_name) = runs::names(&run)?;
    let mut has_new_budget = false;
    let reason = cx.read(&room_name, |room| {
        let record = runs::current(room, &agent)?;
        has_new_budget = record.budget != run.budget.into();
        if !is_wrapping_up && let Some(reason) = stopping::reason_to_end(cx, room, &run, record)? {
            return Ok(Some(reason));
        }
        let Some(assignment) = &assignment else { return Ok(None) };
        let plan = tasks::plan(cx, room)?;
        let lost = plan.get(&assignment.id).filter(|task| task.was_taken_from(&agent));
        Ok(lost.map(|task| describe_loss(task, assignment.is_review)))
    })?;
    if has_new_budget {
        // It is kept only to be shown, so a failure must not hide the answer. The next call tries again.
        let _ = cx.write(&room_name, |room| recording::keep_budget(room, &agent, run.budget));
    }
    Ok(reason.map(|reason| Interruption { reason }))
}

pub fn needs_retry(cx: &Context, run: Run, assignment: Option<Assignment>) -> Result<bool> {
    let (agent, room_name) = runs::names(&run)?;
    if let Some(assignment) = assignment {
        let is_to_be_committed = |task: &Task| run.has_worktree && task.status.intent.is_some();
        let is_left_to_do = |task: &Task| task.waits_for(&agent) && !is_to_be_committed(task);
        if !cx.read(&room_name, |room| Ok(tasks::plan(cx, room)?.get(&assignment.id).is_some_and(is_left_to_do)))? {
            return Ok(false);
        }
    }
    if guard::pause_of(cx, &agent)?.is_none() {
        return Ok(true);
    }
    let (mail, _) = look_at_mail(cx, &agent)?;
    Ok(mail.a_person_by_name)
}

fn describe_loss(task: &Task, is_review: bool) -> String {
    let id = &task.id;
    match task.state {
        State::Cancelled => format!("{id} was cancelled"),
        _ if is_review => format!("{id} no longer waits for its review"),
        State::Checking | State::Landing | State::Done | State::Failed => {
            format!("someone else has set {id} to {}", task.state.name())
        }
        _ if task.assignee().is_some() => format!("{id} was reassigned or reopened"),
        _ => format!("{id} was taken from it"),
    }
}
