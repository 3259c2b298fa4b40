//! Taking a task, with one winner.

use super::listing::{NOTES_BYTES, describe, describe_note, latest};
use super::{find, holding, plan};
use crate::model::error::{Error, Result};
use crate::model::keys::Key;
use crate::model::names::{AgentName, RoomName};
use crate::model::presence::Waiting;
use crate::model::task::{Plan, State, Status, Task};
use crate::rules::claims;
use crate::rules::delivery::Inbox;
use crate::rules::facts::{announcement, some_of};
use crate::rules::pauses;
use crate::rules::{Context, members, presence};
use crate::store::{Room, Write};
use crate::types::HeldClaim;
use crate::wit::tasks::{Briefing, NoTask, Note, Taken};

enum Choice<'p> {
    /// The caller has it already, or is to review it.
    Own(&'p Task),
    Free(&'p Task),
    /// Waiting may help. It holds what is in the way, if that is known.
    NotYet(Option<String>),
    /// Nothing can move by itself, for this reason.
    Standstill(String),
    Finished,
}

pub fn take_task(cx: &Context, agent_name: String, room_name: String, id: Option<String>) -> Result<Taken> {
    let (agent, mut taking) = (AgentName::parse(&agent_name)?, Taking::default());
    cx.write(&RoomName::parse(&room_name)?, |room| {
        members::join_if_needed(cx, room, &agent, |room| {
            choose(cx, room, &*plan(cx, room)?, &agent, id.as_deref()).map(drop)
        })?;
        taking.run(cx, room, &agent, id.as_deref())
    })
}

pub fn poll_task(
    cx: &Context,
    agent_name: String,
    room_name: String,
    id: Option<String>,
    is_last: bool,
) -> Result<Taken> {
    let (agent, mut taking) = (AgentName::parse(&agent_name)?, Taking::default());
    presence::note_activity(cx, &agent);
    cx.write(&RoomName::parse(&room_name)?, |room| {
        let taken = taking.run(cx, room, &agent, id.as_deref())?;
        let still_waits = matches!(taken, Taken::TimedOut(_)) && !is_last;
        room.set_waiting(&agent, Waiting { since_ms: if still_waits { cx.now_ms() } else { 0 }, reply_to: None });
        Ok(taken)
    })
}

/// Lasts through a call's runs.
#[derive(Default)]
pub struct Taking {
    /// The task that it has just taken with paths, and its status before.
    unconfirmed: Option<(String, Status)>,
}

impl Taking {
    pub fn run(&mut self, cx: &Context, room: &mut dyn Room, agent: &str, id: Option<&str>) -> Result<Taken> {
        if !room.has_member(agent)? {
            return Err(Error::not_in_room(agent, room.name()));
        }
        if let Some(confirmed) = self.confirm(cx, room, agent)? {
            return Ok(Taken::Task(confirmed));
        }
        holding::hand_over_lapsed(cx, room, agent)?;
        let (plan, unread) = (plan(cx, room)?, unread(cx, room, agent)?);
        let task = match choose(cx, room, &plan, agent, id)? {
            Choice::Own(task) => return Ok(Taken::Task(Briefing { unread, ..briefing(&plan, task, task.state) })),
            Choice::NotYet(warning) if unread > 0 => return Ok(Taken::MailFirst(NoTask { unread, warning })),
            Choice::NotYet(warning) => return Ok(Taken::TimedOut(NoTask { unread, warning })),
            Choice::Standstill(why) => return Ok(Taken::Standstill(NoTask { unread, warning: Some(why) })),
            Choice::Finished => return Ok(Taken::Finished(NoTask { unread, warning: None })),
            Choice::Free(task) => task,
        };
        let lapsed = claims::ending_the_lapsed(cx, room, agent, &keys(task))?;
        if !lapsed.is_empty() {
            return room.commit(Write::Members(lapsed)).and(Err(Error::overtaken()));
        }
        let joined_at = room.members()?.get(agent).map(|member| member.joined_at.clone());
        let status =
            Status { state: State::Working, holder: Some(agent.into()), joined_at, ..holding::freed(&task.status) };
        let line = announcement(cx, agent, format!("took {}", task.id), Vec::new(), [task.status_fact(&status)].into());
        let taken = Briefing { unread, ..briefing(&plan, &Task { status, ..task.clone() }, State::Working) };
        let unconfirmed = (!task.definition.paths.is_empty()).then(|| (task.id.clone(), task.status.clone()));
        drop(plan);
        room.commit(Write::Append(&mut [line]))?;
        self.unconfirmed = unconfirmed;
        if self.unconfirmed.is_some() && is_raced(cx, room, agent, &taken)? {
            return Err(Error::overtaken());
        }
        Ok(Taken::Task(taken))
    }

    /// Gives the task back if a claim on its paths came at the same moment.
    fn confirm(&mut self, cx: &Context, room: &mut dyn Room, agent: &str) -> Result<Option<Briefing>> {
        let Some((id, before)) = &self.unconfirmed else { return Ok(None) };
        let plan = plan(cx, room)?;
        if let Some(task) = plan.get(id).filter(|task| task.state == State::Working && task.holder() == agent) {
            let taken = briefing(&plan, task, task.state);
            if !is_raced(cx, room, agent, &taken)? {
                return Ok(Some(taken));
            }
            let did = format!("gave back {id}, whose paths were just claimed");
            room.commit(Write::Append(&mut [announcement(
                cx,
                agent,
                did,
                Vec::new(),
                [task.status_fact(before)].into(),
            )]))?;
            room.read_members_first()?;
        }
        self.unconfirmed = None;
        Ok(None)
    }
}

fn is_raced(cx: &Context, room: &dyn Room, agent: &str, taken: &Briefing) -> Result<bool> {
    let wanted = Vec::from_iter(taken.task.paths.iter().map(|path| Key::of(path)));
    Ok(claims::claimed(cx, room)?.iter().any(|claim| claims::is_in_the_way(claim, agent, &wanted)))
}

fn unread(cx: &Context, room: &dyn Room, agent: &str) -> Result<u32> {
    Inbox::open(room, agent)?.count_addressed(&cx.unread_counts)
}

fn keys(task: &Task) -> Vec<Key> {
    task.definition.paths.iter().map(|path| Key::of(path)).collect()
}

fn briefing(plan: &Plan, task: &Task, state: State) -> Briefing {
    let result = |id: &String| {
        let need = plan.get(id)?;
        Some(Note { id: Some(id.clone()), ..describe_note(need.notes.get_key_value(&need.status.result?)?) })
    };
    Briefing {
        task: describe(task, state),
        results: latest(task.needs().iter().filter_map(result), NOTES_BYTES),
        notes: latest(task.notes.iter().map(describe_note), NOTES_BYTES),
        handed_over_from: task.status.handed_over_from.clone().filter(|_| state == State::Working),
        unread: 0,
    }
}

fn not_yet<'p>(warning: impl Into<Option<String>>) -> Choice<'p> {
    Choice::NotYet(warning.into())
}

fn choose<'p>(cx: &Context, room: &dyn Room, plan: &'p Plan, agent: &str, id: Option<&str>) -> Result<Choice<'p>> {
    let named = id.map(|id| find(plan, room, id)).transpose()?;
    if let Some(paused) = pauses::notice(room)? {
        return Ok(not_yet(paused));
    }
    let is_own = |task: &&Task| task.waits_for(agent);
    if let Some(own) = named.map_or_else(|| plan.held().find(is_own), |task| Some(task).filter(is_own)) {
        return Ok(Choice::Own(own));
    }
    let (claimed, held) = (claims::claimed(cx, room)?, holding::paths(cx, room)?);
    let obstacle = |task: &Task| -> Option<&HeldClaim> {
        let wanted = keys(task);
        let claim = claimed.iter().find(|claim| claims::is_in_the_way(claim, agent, &wanted));
        claim.or_else(|| held.iter().find(|claim| claims::overlaps(&claim.key, &wanted)))
    };
    let is_for_agent = |task: &Task| task.assignee().is_none_or(|name| name.eq_ignore_ascii_case(agent));
    let Some(task @ Task { id, state, .. }) = named else {
        let mut takeable = plan.in_state(State::Ready).filter(|task| is_for_agent(task) && !task.is_reviewed_by(agent));
        let free = takeable.find(|task| task.definition.paths.is_empty() || obstacle(task).is_none());
        return Ok(free.map_or_else(|| nothing_to_take(plan), Choice::Free));
    };
    match state {
        _ if state.has_ended() => {
            Err(Error::validation(format!("{id} is {}; setting it to ready opens it again", state.name())))
        }
        _ if state.is_held() => Ok(not_yet(format!("{id} is held by {}", task.holder()))),
        _ if !is_for_agent(task) => {
            Err(Error::forbidden(format!("{id} is for {}", task.assignee().unwrap_or_default())))
        }
        _ if task.is_reviewed_by(agent) => {
            Err(Error::forbidden(format!("you are the reviewer of {id}, so another must do it")))
        }
        State::Blocked => {
            let undone = Vec::from_iter(task.needs().iter().filter(|need| !plan.is_done(need)));
            let warning = format!("{id} is blocked by {}", some_of(&undone));
            Ok(if is_at_a_standstill(plan) { Choice::Standstill(warning) } else { not_yet(warning) })
        }
        _ => Ok(obstacle(task)
            .map_or(Choice::Free(task), |claim| not_yet(format!("{} is claimed by {}", claim.key, claim.held_by)))),
    }
}

fn is_at_a_standstill(plan: &Plan) -> bool {
    plan.count() > 0 && plan.in_state(State::Ready).chain(plan.held()).next().is_none()
}

fn nothing_to_take<'p>(plan: &Plan) -> Choice<'p> {
    if !is_at_a_standstill(plan) {
        return not_yet(None);
    }
    let blocked = Vec::from_iter(plan.in_state(State::Blocked).map(|task| &task.id));
    if blocked.is_empty() {
        return Choice::Finished;
    }
    let causes = plan.in_state(State::Failed).chain(plan.in_state(State::Cancelled));
    let causes = causes.filter(|cause| plan.dependents(&cause.id).any(|task| task.state == State::Blocked));
    let causes = Vec::from_iter(causes.map(|cause| format!("{} ({})", cause.id, cause.state.name())));
    let warning = format!(
        "All that is left is blocked: {} behind {}. Their author can reopen or cancel them.",
        some_of(&blocked),
        some_of(&causes)
    );
    Choice::Standstill(warning)
}
