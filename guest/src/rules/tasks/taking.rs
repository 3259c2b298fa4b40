//! Taking a task, with one winner.
//!
//! A take keeps nothing in memory between its writes. So one that is cut off and repeated makes the same checks again.

use std::rc::Rc;

use super::briefing::{Given, give, mark_shown_lines_read};
use super::choosing::{Choice, choose, choose_review};
use super::plans::outline_with;
use super::{holding, intents, paths};
use crate::model::error::{Error, Result};
use crate::model::names::{AgentName, RoomName};
use crate::model::presence::Waiting;
use crate::model::run::Role;
use crate::model::task::{Plan, State, Status, Task};
use crate::rules::delivery::Inbox;
use crate::rules::facts::announcement;
use crate::rules::{Context, live_runs, members, presence};
use crate::store::{Room, Write};
use crate::wit::tasks::{NoTask, Taken};

pub fn take_task(cx: &Context, agent_name: String, room_name: String, id: Option<String>) -> Result<Taken> {
    let agent = AgentName::parse(&agent_name)?;
    let id = id.as_deref();
    cx.write(&RoomName::parse(&room_name)?, |room| {
        members::join_if_needed(cx, room, &agent, |room| {
            choose(cx, room, &*outline_with(cx, room, id)?, &agent, id).map(drop)
        })?;
        take_and_show(cx, room, &agent, id)
    })
}

pub fn poll_task(
    cx: &Context,
    agent_name: String,
    room_name: String,
    id: Option<String>,
    is_last: bool,
) -> Result<Taken> {
    let agent = AgentName::parse(&agent_name)?;
    presence::note_activity(cx, &agent);
    cx.write(&RoomName::parse(&room_name)?, |room| {
        let taken = take_and_show(cx, room, &agent, id.as_deref())?;
        let still_waits = matches!(taken, Taken::TimedOut(_)) && !is_last;
        let since_ms = if still_waits { cx.now_ms() } else { 0 };
        room.set_waiting(&agent, Waiting { since_ms, ..Waiting::default() });
        Ok(taken)
    })
}

/// For the agent's own call.
pub fn take_and_show(cx: &Context, room: &mut dyn Room, agent: &str, id: Option<&str>) -> Result<Taken> {
    let plan = prepare(cx, room, agent, id)?;
    let inbox = Inbox::open(room, agent)?;
    let unread = inbox.count_addressed(&cx.unread_counts)?;

    let choice = choose(cx, room, &plan, agent, id)?;
    let choice = reason_to_withhold(cx, room, agent, &choice)?.map_or(choice, Choice::Standstill);
    let (task, is_new) = match choice {
        Choice::Own(task) => (task.clone(), false),
        Choice::Free(task) => (task.clone(), true),
        Choice::NotYet(_) if unread > 0 && inbox.senders()?.anyone => {
            return Ok(Taken::MailFirst(NoTask { unread, warning: None }));
        }
        Choice::NotYet(why) => return Ok(Taken::TimedOut(NoTask { unread, warning: Some(why) })),
        Choice::Standstill(why) => return Ok(Taken::Standstill(NoTask { unread, warning: Some(why) })),
        Choice::Finished => return Ok(Taken::Finished(NoTask { unread, warning: None })),
    };
    let (_, mut given) = take(cx, room, plan, agent, task, is_new, unread)?;
    mark_shown_lines_read(room, agent, &mut given)?;
    Ok(Taken::Task(given.briefing))
}

/// Why an agent under `run` does not get by itself what it has asked for. `run` must know which task a turn is about,
/// to put the worktree on that task's branch, to count what the task has used, and to end the turn if it is cancelled.
fn reason_to_withhold(cx: &Context, room: &dyn Room, agent: &str, choice: &Choice) -> Result<Option<String>> {
    let Some(run) = live_runs::of(cx, room, agent)? else { return Ok(None) };
    let is_lead = run.role == Role::Lead;
    let reason = match choice {
        Choice::Own(task) if task.status.intent.is_some() && run.has_worktree => intents::HINT,
        // A lead is given no turn for a review that names it, so this is how it reads one.
        Choice::Own(task) if is_lead || run.is_busy_with(&task.id) => return Ok(None),
        Choice::Standstill(_) | Choice::Finished => return Ok(None),
        _ if is_lead => "You lead, and take no tasks. End your turn: you are started again for mail.",
        _ => "End your turn: you are started again with your next task.",
    };
    Ok(Some(reason.into()))
}

pub enum Found {
    Task(Box<Task>, Box<Given>),
    /// With the reason, if nothing can move by itself.
    Nothing(Option<String>),
}

/// For `run`, which may not pass the result on, and so leaves the agent's mail unread. `has_taken` is set if the agent
/// did not hold the task before.
pub fn take_for_run(
    cx: &Context,
    room: &mut dyn Room,
    agent: &str,
    only_reviews: bool,
    has_taken: &mut bool,
) -> Result<Found> {
    let plan = prepare(cx, room, agent, None)?;
    let choice = if only_reviews { choose_review(room, &plan, agent)? } else { choose(cx, room, &plan, agent, None)? };
    let (task, is_new) = match choice {
        Choice::Own(task) => (task.clone(), false),
        Choice::Free(task) => (task.clone(), true),
        Choice::Standstill(why) => return Ok(Found::Nothing(Some(why))),
        Choice::NotYet(_) | Choice::Finished => return Ok(Found::Nothing(None)),
    };
    *has_taken |= is_new;
    let unread = Inbox::open(room, agent)?.count_addressed(&cx.unread_counts)?;
    let (task, given) = take(cx, room, plan, agent, task, is_new, unread)?;
    Ok(Found::Task(task.into(), given.into()))
}

/// The plan to choose from, once the tasks of those who are gone have been freed.
fn prepare(cx: &Context, room: &mut dyn Room, agent: &str, id: Option<&str>) -> Result<Rc<Plan>> {
    if !room.has_member(agent)? {
        return Err(Error::not_in_room(agent, room.name()));
    }
    holding::hand_over_lapsed(cx, room, agent)?;
    outline_with(cx, room, id)
}

fn take(
    cx: &Context,
    room: &mut dyn Room,
    plan: Rc<Plan>,
    agent: &str,
    mut task: Task,
    is_new: bool,
    unread: u32,
) -> Result<(Task, Given)> {
    if is_new && paths::are_in_a_working_task(&plan, &task.definition.paths) {
        // Its holder has lapsed only since `prepare` looked, so that task must be freed first.
        return Err(Error::overtaken());
    }
    if is_new {
        let joined_at = room.members()?.get(agent).map(|member| member.joined_at.clone());
        task.status = Status { state: State::Working, holder: Some(agent.into()), joined_at, ..task.status.released() };
        task.status.history.set_taken_from(agent, false);
        task.state = State::Working;
    }
    let given = give(room, &plan, &task, unread)?;
    drop(plan);

    if task.state == State::Review {
        record_review(cx, room, agent, &task)?;
    } else {
        hold(cx, room, agent, &task, is_new)?;
    }
    Ok((task, given))
}

/// Makes sure that the agent holds the task and its paths. It fails as overtaken, so that the take starts again,
/// whenever it has had to change something else.
fn hold(cx: &Context, room: &mut dyn Room, agent: &str, task: &Task, is_new: bool) -> Result<()> {
    let Task { id, definition, .. } = task;
    if is_new {
        set_status(cx, room, agent, task, format!("took {id}"), &task.status)?;
    }
    if paths::lost_to(cx, room, agent, &definition.paths)?.is_some() {
        let stored = outline_with(cx, room, Some(id))?.get(id).map(|stored| stored.status.clone());
        if stored.as_ref() == Some(&task.status) {
            // The agent never had it, so its next holder takes over from whoever had it before.
            let status = Status { handed_over_from: task.status.handed_over_from.clone(), ..task.status.released() };
            set_status(cx, room, agent, task, format!("gave back {id}, whose paths were just claimed"), &status)?;
        }
        return Err(Error::overtaken());
    }
    Ok(())
}

/// Where there is more than one version, a verdict is accepted only from the reviewer who was given the last.
fn record_review(cx: &Context, room: &mut dyn Room, agent: &str, task: &Task) -> Result<()> {
    if !task.status.has_earlier_version() || task.status.given_to.as_deref() == Some(agent) {
        return Ok(());
    }
    let status = Status { given_to: Some(agent.into()), ..task.status.clone() };
    set_status(cx, room, agent, task, format!("began to review {}", task.id), &status)
}

fn set_status(
    cx: &Context,
    room: &mut dyn Room,
    agent: &str,
    task: &Task,
    text: String,
    status: &Status,
) -> Result<()> {
    let line = announcement(cx, agent, text, Vec::new(), [task.status_fact(status)].into());
    room.commit(Write::Append(&mut [line]))
}
