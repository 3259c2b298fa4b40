//! Which task an agent gets, or what it is waiting for.

use super::obstacles::Obstacles;
use super::plans::find;
use crate::model::error::{Error, Result};
use crate::model::task::{Plan, State, Task};
use crate::rules::facts::some_of;
use crate::rules::{Context, landing, pauses};
use crate::store::Room;

/// A time-out names this many of the tasks that it waited for.
const TASKS_NAMED: usize = 3;

pub enum Choice<'p> {
    /// The agent holds it already, or is to review it.
    Own(&'p Task),
    Free(&'p Task),
    /// Waiting may help. This says for what.
    NotYet(String),
    /// Nothing can move by itself, for this reason.
    Standstill(String),
    Finished,
}

pub fn choose<'p>(cx: &Context, room: &dyn Room, plan: &'p Plan, agent: &str, id: Option<&str>) -> Result<Choice<'p>> {
    let named = id.map(|id| find(plan, room, id)).transpose()?;
    if let Some(notice) = pauses::notice(room)? {
        return Ok(Choice::NotYet(notice));
    }
    match named {
        Some(task) => choose_named(cx, room, plan, agent, task),
        None => choose_next(cx, room, plan, agent),
    }
}

/// For an agent that takes nothing but reviews.
pub fn choose_review<'p>(room: &dyn Room, plan: &'p Plan, agent: &str) -> Result<Choice<'p>> {
    if let Some(notice) = pauses::notice(room)? {
        return Ok(Choice::NotYet(notice));
    }
    let review = first_own(plan.in_state(State::Review), agent);
    Ok(review.map_or_else(|| Choice::NotYet("Waiting for a hand-in.".into()), Choice::Own))
}

/// A task on which the agent has stalled comes last, so that it holds up no review.
fn first_own<'p>(tasks: impl Iterator<Item = &'p Task>, agent: &str) -> Option<&'p Task> {
    tasks.filter(|task| task.waits_for(agent)).min_by_key(|task| task.status.stalled)
}

fn choose_named<'p>(cx: &Context, room: &dyn Room, plan: &Plan, agent: &str, task: &'p Task) -> Result<Choice<'p>> {
    let id = &task.id;
    if task.waits_for(agent) {
        return Ok(Choice::Own(task));
    }
    if task.state.has_ended() || task.state == State::Stuck {
        return Err(Error::validation(format!("{id} is {}; setting it to ready opens it again", task.state.name())));
    }
    if task.state.is_queued() {
        return Ok(Choice::NotYet(format!("{id} is in the merge queue")));
    }
    if task.state.is_held() {
        return Ok(Choice::NotYet(format!("{id} is held by {}", task.holder())));
    }
    if let Some(assignee) = other_assignee(task, agent) {
        return Err(Error::forbidden(format!("{id} is for {assignee}")));
    }
    if task.is_reviewed_by(agent) {
        return Err(Error::forbidden(format!("you are the reviewer of {id}, so another must do it")));
    }
    if task.state == State::Blocked {
        let undone = Vec::from_iter(task.needs().iter().filter(|need| !plan.is_done(need)));
        let reason = format!("{id} is blocked by {}", some_of(&undone));
        return Ok(if is_at_a_standstill(plan) { Choice::Standstill(reason) } else { Choice::NotYet(reason) });
    }
    let obstacle = Obstacles::for_agent(cx, room, agent)?.first(&task.definition.paths);
    Ok(obstacle.map_or(Choice::Free(task), Choice::NotYet))
}

fn choose_next<'p>(cx: &Context, room: &dyn Room, plan: &'p Plan, agent: &str) -> Result<Choice<'p>> {
    if let Some(task) = first_own(plan.held(), agent) {
        return Ok(Choice::Own(task));
    }
    let obstacles = Obstacles::for_agent(cx, room, agent)?;
    let mut awaited = Vec::from_iter(plan.held().take(TASKS_NAMED).map(describe_held));
    for task in plan.in_state(State::Ready) {
        let Some(reason) = reason_to_pass_over(task, agent, &obstacles) else { return Ok(Choice::Free(task)) };
        if awaited.len() < TASKS_NAMED {
            awaited.push(format!("{} ({})", task.id, reason.into_words(&obstacles)));
        }
    }
    if is_at_a_standstill(plan) {
        return Ok(describe_standstill(plan).map_or(Choice::Finished, Choice::Standstill));
    }
    if awaited.is_empty() {
        return Ok(Choice::NotYet("Waiting for the room's first task.".into()));
    }
    let open = plan.held().count() + plan.in_state(State::Ready).len();
    let more = if open > awaited.len() { format!(" and {} more", open - awaited.len()) } else { String::new() };
    let is_queue_down = plan.queued().next().is_some() && !landing::is_queue_moving(cx, room, plan);
    let remark = if is_queue_down { " The merge queue waits for a person." } else { "" };
    Ok(Choice::NotYet(format!("Waiting for {}{more}.{remark}", awaited.join(", "))))
}

fn other_assignee<'t>(task: &'t Task, agent: &str) -> Option<&'t str> {
    task.assignee().filter(|name| !name.eq_ignore_ascii_case(agent))
}

/// Thousands of tasks may be passed over, so the reason is put into words only for the few that are named.
enum PassedOver<'t> {
    IsFor(&'t str),
    IsReviewer,
    GaveItBack,
    Claimed(&'t [String]),
}

impl PassedOver<'_> {
    fn into_words(self, obstacles: &Obstacles) -> String {
        match self {
            Self::IsFor(assignee) => format!("it is for {assignee}"),
            Self::IsReviewer => "you review it once it is handed in".into(),
            Self::GaveItBack => "you gave it back".into(),
            Self::Claimed(paths) => obstacles.first(paths).unwrap_or_default(),
        }
    }
}

/// Why a ready task is not offered to an agent, if it is not.
fn reason_to_pass_over<'t>(task: &'t Task, agent: &str, obstacles: &Obstacles) -> Option<PassedOver<'t>> {
    if let Some(assignee) = other_assignee(task, agent) {
        return Some(PassedOver::IsFor(assignee));
    }
    if task.is_reviewed_by(agent) {
        return Some(PassedOver::IsReviewer);
    }
    if task.was_given_back_by(agent) {
        return Some(PassedOver::GaveItBack);
    }
    obstacles.hold_up(task).then_some(PassedOver::Claimed(&task.definition.paths))
}

fn describe_held(task: &Task) -> String {
    match (task.state, task.reviewer()) {
        (State::Review, Some(reviewer)) => format!("{} ({reviewer} is to review it)", task.id),
        (state, _) if state.is_queued() => format!("{} (it is in the merge queue)", task.id),
        _ => format!("{} ({} works on it)", task.id, task.holder()),
    }
}

fn is_at_a_standstill(plan: &Plan) -> bool {
    plan.count() > 0 && plan.in_state(State::Ready).len() == 0 && plan.held().next().is_none()
}

/// `None` if every task has ended.
fn describe_standstill(plan: &Plan) -> Option<String> {
    const ADVICE: &str = "Their author or a person can reopen or cancel them.";
    let ids_in = |state| Vec::from_iter(plan.in_state(state).map(|task| &task.id));
    let blocked = ids_in(State::Blocked);
    let stuck = ids_in(State::Stuck);
    if blocked.is_empty() && stuck.is_empty() {
        return None;
    }
    if blocked.is_empty() {
        return Some(format!("All that is left is stuck: {}. {ADVICE}", some_of(&stuck)));
    }
    let dead_ends = [State::Stuck, State::Failed, State::Cancelled].into_iter().flat_map(|state| plan.in_state(state));
    let causes = dead_ends.filter(|cause| plan.dependents(&cause.id).any(|task| task.state == State::Blocked));
    let causes = Vec::from_iter(causes.map(|cause| format!("{} ({})", cause.id, cause.state.name())));
    Some(format!("All that is left is blocked: {} behind {}. {ADVICE}", some_of(&blocked), some_of(&causes)))
}
