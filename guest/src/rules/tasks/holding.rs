//! Who still holds a task. A holder's going is noticed by whoever looks, and written down by whoever acts next.

use std::borrow::Cow;

use super::plans::{find, outline, plan};
use crate::model::error::Result;
use crate::model::member::Members;
use crate::model::names::RoomName;
use crate::model::record::Record;
use crate::model::task::{State, Status, Task};
use crate::model::time;
use crate::rules::facts::announcement;
use crate::rules::{Context, live_runs, presence};
use crate::store::{Room, Write};
use crate::types::HeldClaim;

/// A holder that has no server of its own keeps its task for this long after it last acted.
const SERVERLESS_HOLD_MS: u64 = 30 * 60_000;

/// The status of a task whose holder is gone, and `None` for any other.
fn lapsed_status(cx: &Context, members: &Members, task: &Task) -> Option<Status> {
    if !has_lapsed(cx, members, task) {
        return None;
    }
    let mut status = task.status.released();
    status.history.set_taken_from(task.holder(), true);
    if !has_stayed(members, task) {
        // Leaving is a way to give a task back, so it counts. A death is not the agent's doing.
        status.count_setback();
    }
    Some(status)
}

fn has_stayed(members: &Members, task: &Task) -> bool {
    let member = members.get(task.holder());
    member.is_some_and(|member| !member.left && task.status.joined_at.as_ref() == Some(&member.joined_at))
}

/// How long until a task's holder is gone, unless it is heard from. `None` if time does not take the task from it.
pub fn lapses_in_ms(cx: &Context, members: &Members, task: &Task) -> Option<u64> {
    if task.state != State::Working {
        return None;
    }
    if !has_stayed(members, task) {
        return Some(0);
    }
    // Work that is done and only waits to be committed is not given to another to do again.
    if task.status.intent.is_some() {
        return None;
    }
    let signs = cx.store.presence(task.holder());
    if signs.server_last_lived_ms().is_some() {
        return presence::dies_in_ms(cx, task.holder());
    }
    Some((signs.acted_ms + SERVERLESS_HOLD_MS + 1).saturating_sub(cx.now_ms()))
}

pub fn has_lapsed(cx: &Context, members: &Members, task: &Task) -> bool {
    lapses_in_ms(cx, members, task) == Some(0)
}

/// A task's state as of now, which differs from the stored one if its holder is gone.
pub fn state_of(cx: &Context, members: &Members, task: &Task) -> State {
    lapsed_status(cx, members, task).map_or(task.state, |status| status.state)
}

pub fn as_of_now<'t>(cx: &Context, members: &Members, task: &'t Task) -> Cow<'t, Task> {
    match lapsed_status(cx, members, task) {
        Some(status) => Cow::Owned(Task { state: status.state, status, ..task.clone() }),
        None => Cow::Borrowed(task),
    }
}

/// Frees the tasks whose holders are gone. Once `agent` has acted on a task or a path being free, it must not come back
/// with its holder.
pub fn hand_over_lapsed(cx: &Context, room: &mut dyn Room, agent: &str) -> Result<()> {
    let members = room.members()?;
    let mut lines = Vec::new();
    for task in outline(cx, room)?.in_state(State::Working) {
        let Some(status) = lapsed_status(cx, members, task) else { continue };
        let mut text = format!("freed {}, whose holder is gone:", task.id);
        let mut concerned = vec![task.holder().into()];
        if status.state == State::Stuck {
            text = format!("found {} stuck, since its holder is gone once more:", task.id);
            concerned.push(task.definition.author.clone());
        }
        lines.push(announcement(cx, agent, text, concerned, [task.status_fact(&status)].into()));
    }
    if !lines.is_empty() {
        room.commit(Write::Append(&mut lines))?;
        room.read_members_first()?;
    }
    Ok(())
}

/// The lines that free what an agent still works on when its run gives up. That is no fault of the tasks, so it is no
/// setback, and the agent can take them again.
pub fn lines_that_free<'a>(cx: &Context, room: &dyn Room, agent: &str) -> Result<Vec<Record<'a>>> {
    let plan = plan(cx, room)?;
    let unfinished =
        plan.in_state(State::Working).filter(|task| task.holder() == agent && task.status.intent.is_none());
    let line = |task: &Task| {
        let has_no_other_taker = task.assignee().is_some();
        let concerned = if has_no_other_taker { vec![task.definition.author.clone()] } else { Vec::new() };
        let sets = [task.status_fact(&task.status.released())].into();
        announcement(cx, agent, format!("gave back {}, since its run has stopped", task.id), concerned, sets)
    };
    Ok(unfinished.map(line).collect())
}

/// Whether the agent is still in the turn in which it has lost this task. That turn is about to be ended, and must not
/// get the task back.
pub fn is_called_off(cx: &Context, room: &dyn Room, task: &Task, agent: &str) -> Result<bool> {
    Ok(task.was_taken_from(agent) && live_runs::of(cx, room, agent)?.is_some_and(|run| run.is_busy_with(&task.id)))
}

/// Records that a task's holder or reviewer has stopped without ending it. Its author is told, and the board shows it
/// as stuck until it next changes.
pub fn mark_stalled(cx: &Context, agent: &str, room_name: &RoomName, id: &str) -> Result<()> {
    cx.write(room_name, |room| {
        let task = find(&*plan(cx, room)?, room, id)?.clone();
        if task.status.stalled || !task.waits_for(agent) {
            return Ok(());
        }
        let sets = [task.status_fact(&Status { stalled: true, ..task.status.clone() })].into();
        let line = announcement(cx, agent, format!("stopped without ending {id}"), vec![task.definition.author], sets);
        room.commit(Write::Append(&mut [line]))
    })
}

/// The paths of held tasks, as claims that are renewed whenever anyone looks.
pub fn paths(cx: &Context, room: &dyn Room) -> Result<Vec<HeldClaim>> {
    let members = room.members()?;
    let mut claims = Vec::new();
    for task in outline(cx, room)?.held() {
        // A task that a person has put in the queue may have no holder.
        if !task.definition.paths.is_empty() && task.status.holder.is_some() && !has_lapsed(cx, members, task) {
            claims.extend(task.definition.paths.iter().map(|key| HeldClaim {
                key: key.clone(),
                held_by: task.holder().into(),
                expires_at: time::format(cx.now_ms() + SERVERLESS_HOLD_MS),
                note: Some(format!("task {}", task.id)),
            }));
        }
    }
    Ok(claims)
}
