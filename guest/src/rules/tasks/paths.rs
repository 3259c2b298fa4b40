//! Keeping a task's paths to one holder.
//!
//! Tasks are in the log and claims are in the roster, so no single write covers both. Whoever gets paths through a
//! task therefore looks at the claims once more afterwards, and gives way if one came at the same moment. The
//! whole protocol is in `claims::granting`.

use super::obstacles::{Obstacles, describe};
use super::plans::{find, outline, plan};
use crate::model::error::{Error, Result};
use crate::model::keys::Key;
use crate::model::task::{Plan, State, Task};
use crate::rules::Context;
use crate::rules::claims::held;
use crate::rules::facts::announcement;
use crate::store::{Room, Write};
use crate::types::HeldClaim;

/// Whether a task that is stored as being worked on has any of these paths, even if its holder is gone.
pub fn are_in_a_working_task(plan: &Plan, paths: &[String]) -> bool {
    let wanted = Key::all_of(paths);
    let mut held_paths = plan.in_state(State::Working).flat_map(|task| &task.definition.paths);
    !paths.is_empty() && held_paths.any(|path| held::overlaps(path, &wanted))
}

/// Refuses to add paths to a held task unless they are free.
pub fn require_free(cx: &Context, room: &dyn Room, task: &Task, added: &[String]) -> Result<()> {
    match Obstacles::for_agent(cx, room, task.holder())?.without(task).first(added) {
        Some(obstacle) => {
            Err(Error::forbidden(format!("{obstacle}, so it cannot be added to the paths of {}", task.id)))
        }
        None => Ok(()),
    }
}

/// The claim that has won a race for paths that `holder` has through a task, if one has.
///
/// If none has, none can from now on: this removes the requests that might still be granted, and the lapsed claims that
/// might come back with their holders.
pub fn lost_to(cx: &Context, room: &mut dyn Room, holder: &str, paths: &[String]) -> Result<Option<String>> {
    if paths.is_empty() {
        return Ok(None);
    }
    let wanted = Key::all_of(paths);
    if let Some(claim) = held::claimed(cx, room)?.iter().find(|claim| held::is_in_the_way(claim, holder, &wanted)) {
        return Ok(Some(describe(claim)));
    }
    let changes = held::displacing_others(cx, room, holder, &wanted)?;
    if !changes.is_empty() {
        room.commit(Write::Members(changes))?;
    }
    Ok(None)
}

/// Puts a task's paths back as they were if a claim has won a race for the new ones, and gives that claim.
pub fn undo_if_raced(
    cx: &Context,
    room: &mut dyn Room,
    agent: &str,
    id: &str,
    old_paths: &[String],
) -> Result<Option<String>> {
    room.read_members_first()?;
    let task = find(&*plan(cx, room)?, room, id)?.clone();
    let Some(obstacle) = lost_to(cx, room, task.holder(), &task.definition.paths)? else { return Ok(None) };

    // If the change was cut off and is being repeated, the path that was lost is already among the old ones.
    let claims = held::claimed(cx, room)?;
    let mut restored = old_paths.to_vec();
    restored.retain(|path| {
        let key = [Key::of(path)];
        !claims.iter().any(|claim| held::is_in_the_way(claim, task.holder(), &key))
    });
    let text = format!("restored the paths of {id}, since the new ones were just claimed");
    let line = announcement(cx, agent, text, Vec::new(), [task.fact("paths", &restored)].into());
    room.commit(Write::Append(&mut [line]))?;
    Ok(Some(obstacle))
}

/// Leaves out of `claims` the paths of tasks that have been handed in.
pub fn drop_those_handed_in(cx: &Context, room: &dyn Room, claims: &mut Vec<HeldClaim>) -> Result<()> {
    for task in outline(cx, room)?.handed_in() {
        claims.retain(|claim| claim.held_by != task.holder() || !task.definition.paths.contains(&claim.key));
    }
    Ok(())
}
