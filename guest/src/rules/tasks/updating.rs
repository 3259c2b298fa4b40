//! Changing a task, in one write.

use super::editing::Draft;
use super::plans::{find, plan};
use super::request::Request;
use super::transitions::{Action, Role, Transition};
use super::{holding, in_jobs, intents, paths, taking, transitions};
use crate::model::error::{Error, Result};
use crate::model::names::RoomName;
use crate::model::record::{Record, verdict_word};
use crate::model::task::{Plan, State, Task};
use crate::rules::{Context, live_runs, members};
use crate::store::{Room, Write};
use crate::wit::tasks::{TaskUpdate, Updated};

pub fn update_task(cx: &Context, given: TaskUpdate) -> Result<Updated> {
    let room_name = RoomName::parse(&given.room_name)?;
    let takes_next = given.next == Some(true);
    apply_request(cx, &room_name, &Request::parse(given)?, takes_next)
}

pub fn apply_request(cx: &Context, room_name: &RoomName, request: &Request, takes_next: bool) -> Result<Updated> {
    // The work runs again if a later commit is overtaken, and must not make the change twice.
    let mut stored: Option<Decision> = None;
    let mut lost_paths = None;
    let next = cx.write(room_name, |room| {
        if stored.is_none() {
            members::join_if_needed(cx, room, &request.agent, |room| decide(cx, room, request).map(drop))?;
            let mut decision = decide(cx, room, request)?;
            if let Some(line) = decision.line.take() {
                room.commit(Write::Append(&mut [line]))?;
            }
            stored = Some(decision);
        }
        if let Some(old_paths) = stored.as_ref().and_then(|decision| decision.paths_before.as_ref())
            && lost_paths.is_none()
        {
            lost_paths = paths::undo_if_raced(cx, room, &request.agent, &request.id, old_paths)?;
        }
        let has_intent = stored.as_ref().is_some_and(|decision| decision.reply.hint.is_some());
        if !takes_next || has_intent || lost_paths.is_some() {
            return Ok(None);
        }
        taking::take_and_show(cx, room, &request.agent, None).map(Some)
    });

    let Some(Decision { reply, paths_before, .. }) = stored else {
        return Err(next.expect_err("only a failure stores nothing"));
    };
    if let Some(obstacle) = lost_paths {
        return Err(Error::forbidden(format!("{obstacle}. The paths are as they were, and the rest was stored.")));
    }
    match next {
        Ok(next) => Ok(Updated { next, ..reply }),
        // Whether the new paths are the holder's is then unknown.
        Err(error) if paths_before.is_some() => Err(error.after_a_commit()),
        // The change is stored, and must not look as if it had failed.
        Err(error) => Ok(Updated { next_error: Some(error.message), ..reply }),
    }
}

struct Decision<'a> {
    /// `None` if nothing changes.
    line: Option<Record<'a>>,
    reply: Updated,
    /// Present if the paths of a held task are set. A claim on new ones may come at the same moment, or may have come
    /// during an earlier attempt that was cut off.
    paths_before: Option<Vec<String>>,
}

fn decide<'a>(cx: &Context, room: &dyn Room, request: &Request) -> Result<Decision<'a>> {
    let members = room.members()?;
    let plan = plan(cx, room)?;
    let stored = find(&plan, room, &request.id)?;
    let before = &*holding::as_of_now(cx, members, stored);
    if let Some(seen) = &request.seen {
        seen.require_unchanged(room, &plan, before, request)?;
    }

    let mut roles = transitions::roles_of(&request.agent, request.is_person, before);
    let is_at_work = before.state == State::Working && roles.contains(&Role::Holder) && !request.is_person;
    if is_at_work && live_runs::commits_work_on(cx, room, &request.agent, &before.id)? {
        roles.push(Role::InWorktree);
    }
    let roles = &roles;
    let transition = transitions::transition(before, request, roles, plan.lands_work())?;
    let is_only_a_note = request.state.is_none() && request.assignee.is_none() && request.reviewer.is_none();
    if !is_only_a_note && !request.is_person && holding::is_called_off(cx, room, before, &request.agent)? {
        return Err(Error::forbidden(format!("{} was taken from you. End your turn.", before.id)));
    }
    let mut status = transition.apply(before, &request.agent, request.is_person)?;
    if transition.action == Action::Cancel && !request.is_person {
        status.history.was_at_dead_end |= in_jobs::is_stranded(cx, room, &plan, before)?;
    }
    let mut draft = Draft::new(request, roles, before, status, transition.verb);

    draft.refuse_late_verdict(transition)?;
    let mut verdict = None;
    if let Some(given) = transition.verdict()
        && draft.judge(room, &plan, given)?
    {
        verdict = Some(verdict_word(given).into());
    }
    let seq = room.head()?.last_seq + 1;
    draft.settle_commit(&plan, transition.action, seq)?;
    draft.edit(cx, room, &plan)?;
    draft.refuse_if_pledged()?;

    let has_words = request.note.is_some() || request.attachment.is_some();
    let is_new_intent = transition.action == Action::Intend && before.status.intent.is_none();
    let is_repeat = request.state.is_some() && transition.to.is_none() && !is_new_intent;
    let mut note_seq = None;
    if has_words && !(is_repeat && draft.repeats_last_note(room)?) {
        draft.add_note(&plan, seq)?;
        note_seq = request.note.as_ref().map(|_| seq);
        if before.waits_for(&request.agent) {
            draft.after.status.stalled = false;
        }
    }
    if draft.after.status.state != before.status.state {
        draft.after.status.stalled = false;
    }
    draft.settle_intent(transition.action, note_seq);
    note_who_has_lost_it(&mut draft, transition);
    if draft.after.status != stored.status {
        draft.sets.extend([stored.status_fact(&draft.after.status)]);
    }

    let mut reply = reply(&plan, &draft.after);
    if transition.action == Action::Intend && draft.after.status.intent.is_some() {
        reply.hint = Some(intents::HINT.into());
    }
    let sets_held_paths = draft.after.status.state.is_held() && request.paths.is_some();
    let paths_before = if sets_held_paths { Some(before.definition.paths.clone()) } else { None };
    if draft.sets.is_empty() {
        return Ok(Decision { line: None, reply, paths_before });
    }
    let line = Record { verdict, ..draft.into_line(cx, room, &plan)? };
    Ok(Decision { line: Some(line), reply, paths_before })
}

/// Records whether an agent has let go of the task or has lost it, since only a loss ends its turn.
fn note_who_has_lost_it(draft: &mut Draft, transition: &Transition) {
    let Draft { request, before, after, .. } = draft;
    let mut losers = Vec::new();
    let is_over_for_holder = match before.state {
        State::Working => after.status.state != State::Working,
        // A verdict is what the holder has asked for.
        State::Review => after.status.state != State::Review && transition.verdict().is_none(),
        _ => false,
    };
    if is_over_for_holder {
        losers.push(before.holder());
    }
    if before.state == State::Review && (after.status.state != State::Review || after.reviewer() != before.reviewer()) {
        losers.extend(before.reviewer());
    }
    for name in losers {
        let is_own_doing = name.eq_ignore_ascii_case(&request.agent) && !request.is_person;
        after.status.history.set_taken_from(name, !is_own_doing);
    }
}

fn reply(plan: &Plan, task: &Task) -> Updated {
    let is_blocked = task.status.state == State::Ready && !plan.are_done(task.needs());
    let state = if is_blocked { State::Blocked } else { task.status.state };

    let mut unblocked = Vec::new();
    if state == State::Done {
        for other in plan.dependents(&task.id).filter(|other| other.state == State::Blocked) {
            if other.needs().iter().all(|need| *need == task.id || plan.is_done(need)) {
                unblocked.push(other.id.clone());
            }
        }
    }
    Updated { state: state.into(), unblocked, hint: None, next: None, next_error: None }
}
