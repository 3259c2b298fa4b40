//! Taking a task, with one winner.
//!
//! A take keeps nothing in memory between its writes. So one that is cut off and repeated makes the same checks again.

use super::briefing::{Given, give, mark_shown_lines_read};
use super::choosing::{Choice, choose};
use super::plans::plan;
use super::{holding, paths};
use crate::model::error::{Error, Result};
use crate::model::names::{AgentName, RoomName};
use crate::model::presence::Waiting;
use crate::model::task::{State, Status, Task};
use crate::rules::delivery::Inbox;
use crate::rules::facts::announcement;
use crate::rules::{Context, members, presence};
use crate::store::{Room, Write};
use crate::wit::tasks::{NoTask, Taken};

pub fn take_task(cx: &Context, agent_name: String, room_name: String, id: Option<String>) -> Result<Taken> {
    let agent = AgentName::parse(&agent_name)?;
    let id = id.as_deref();
    cx.write(&RoomName::parse(&room_name)?, |room| {
        members::join_if_needed(cx, room, &agent, |room| choose(cx, room, &*plan(cx, room)?, &agent, id).map(drop))?;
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

/// For a caller that passes the result on to the agent.
pub fn take_and_show(cx: &Context, room: &mut dyn Room, agent: &str, id: Option<&str>) -> Result<Taken> {
    match take(cx, room, agent, id)? {
        Outcome::Task(mut given) => {
            mark_shown_lines_read(room, agent, &mut given)?;
            Ok(Taken::Task(given.briefing))
        }
        Outcome::Nothing(taken) => Ok(*taken),
    }
}

/// For a caller that may not pass the result on, and so must leave the agent's mail unread.
pub fn take_unshown(cx: &Context, room: &mut dyn Room, agent: &str) -> Result<Taken> {
    Ok(match take(cx, room, agent, None)? {
        Outcome::Task(given) => Taken::Task(given.briefing),
        Outcome::Nothing(taken) => *taken,
    })
}

enum Outcome {
    Task(Box<Given>),
    Nothing(Box<Taken>),
}

fn take(cx: &Context, room: &mut dyn Room, agent: &str, id: Option<&str>) -> Result<Outcome> {
    if !room.has_member(agent)? {
        return Err(Error::not_in_room(agent, room.name()));
    }
    holding::hand_over_lapsed(cx, room, agent)?;
    let plan = plan(cx, room)?;
    let inbox = Inbox::open(room, agent)?;
    let unread = inbox.count_addressed(&cx.unread_counts)?;

    let nothing = |taken| Ok(Outcome::Nothing(Box::new(taken)));
    let (mut task, is_new) = match choose(cx, room, &plan, agent, id)? {
        Choice::Own(task) => (task.clone(), false),
        Choice::Free(task) => (task.clone(), true),
        Choice::NotYet(_) if unread > 0 && inbox.senders()?.anyone => {
            return nothing(Taken::MailFirst(NoTask { unread, warning: None }));
        }
        Choice::NotYet(why) => return nothing(Taken::TimedOut(NoTask { unread, warning: Some(why) })),
        Choice::Standstill(why) => return nothing(Taken::Standstill(NoTask { unread, warning: Some(why) })),
        Choice::Finished => return nothing(Taken::Finished(NoTask { unread, warning: None })),
    };
    if is_new {
        let joined_at = room.members()?.get(agent).map(|member| member.joined_at.clone());
        task.status = Status { state: State::Working, holder: Some(agent.into()), joined_at, ..task.status.released() };
        task.state = State::Working;
    }
    let given = give(room, &plan, &task, unread)?;
    drop(plan);

    if task.state == State::Review {
        record_review(cx, room, agent, &task)?;
    } else {
        hold(cx, room, agent, &task, is_new)?;
    }
    Ok(Outcome::Task(given.into()))
}

/// Makes sure that the agent holds the task and its paths. It fails as overtaken, so that the take starts again,
/// whenever it has had to change something else.
fn hold(cx: &Context, room: &mut dyn Room, agent: &str, task: &Task, is_new: bool) -> Result<()> {
    let Task { id, definition, .. } = task;
    if is_new {
        set_status(cx, room, agent, task, format!("took {id}"), &task.status)?;
    }
    if paths::lost_to(cx, room, agent, &definition.paths)?.is_some() {
        let stored = plan(cx, room)?.get(id).map(|stored| stored.status.clone());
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
