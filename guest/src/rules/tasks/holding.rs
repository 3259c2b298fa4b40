//! Who still holds a task. A holder's going is noticed by whoever looks, and written down by whoever acts next.

use super::plan;
use crate::model::error::Result;
use crate::model::member::Members;
use crate::model::task::{State, Status, Task};
use crate::model::time;
use crate::rules::facts::announcement;
use crate::rules::{Context, presence};
use crate::store::{Room, Write};
use crate::types::HeldClaim;

const SERVERLESS_HOLD_MS: u64 = 30 * 60_000;

pub fn has_lapsed(cx: &Context, members: &Members, task: &Task) -> bool {
    let holder = task.holder();
    let is_here = members
        .get(holder)
        .is_some_and(|member| !member.left && task.status.joined_at.as_ref() == Some(&member.joined_at));
    let is_gone = || match cx.store.presence(holder) {
        signs if signs.server_last_lived_ms().is_some() => presence::has_died(cx, holder),
        signs => cx.now_ms() > signs.acted_ms + SERVERLESS_HOLD_MS,
    };
    task.state == State::Working && (!is_here || is_gone())
}

/// Its state as of now.
pub fn state_of(cx: &Context, members: &Members, task: &Task) -> State {
    if has_lapsed(cx, members, task) { State::Ready } else { task.state }
}

/// The status of a task that nobody holds any more.
pub fn freed(status: &Status) -> Status {
    let handed_over_from = status.holder.clone().or(status.handed_over_from.clone());
    Status { handed_over_from, assignee: status.assignee.clone(), needs: status.needs.clone(), ..Status::default() }
}

/// What has lapsed must not come back with its holder, once `agent` has acted on its being free.
pub fn hand_over_lapsed(cx: &Context, room: &mut dyn Room, agent: &str) -> Result<()> {
    let line = |task: &Task| {
        let did = format!("freed {}, whose holder is gone:", task.id);
        announcement(cx, agent, did, vec![task.holder().into()], [task.status_fact(&freed(&task.status))].into())
    };
    let (members, plan) = (room.members()?, plan(cx, room)?);
    let mut lines =
        Vec::from_iter(plan.in_state(State::Working).filter(|task| has_lapsed(cx, members, task)).map(line));
    drop(plan);
    if !lines.is_empty() {
        room.commit(Write::Append(&mut lines))?;
        room.read_members_first()?;
    }
    Ok(())
}

/// The paths of held tasks, as claims that are renewed whenever anyone looks.
pub fn paths(cx: &Context, room: &dyn Room) -> Result<Vec<HeldClaim>> {
    let (members, plan) = (room.members()?, plan(cx, room)?);
    let held = plan.held().filter(|task| !task.definition.paths.is_empty() && !has_lapsed(cx, members, task));
    let claims = held.flat_map(|task| {
        task.definition.paths.iter().map(|key| HeldClaim {
            key: key.clone(),
            held_by: task.holder().into(),
            expires_at: time::format(cx.now_ms() + SERVERLESS_HOLD_MS),
            note: Some(format!("task {}", task.id)),
        })
    });
    Ok(claims.collect())
}
