//! Whether a turn that is under way must end, and whether one that was cut short is tried again.

use super::deciding::look_at_mail;
use super::{budgets, runs};
use crate::model::error::Result;
use crate::model::task::{State, Task};
use crate::rules::{Context, guard, tasks};
use crate::wit::turns::{Assignment, Interruption, Run};

pub fn check_turn(cx: &Context, run: Run, assignment: Option<Assignment>) -> Result<Option<Interruption>> {
    let (agent, room_name) = runs::names(&run)?;
    let reason = cx.read(&room_name, |room| {
        if let Some(spent) = budgets::spent_by_run(cx, room, &run, runs::current(room, &agent)?)? {
            return Ok(Some(spent));
        }
        let Some(assignment) = &assignment else { return Ok(None) };
        let plan = tasks::plan(cx, room)?;
        let lost = plan.get(&assignment.id).filter(|task| task.was_taken_from(&agent));
        Ok(lost.map(|task| describe_loss(task, assignment.is_review)))
    })?;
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
