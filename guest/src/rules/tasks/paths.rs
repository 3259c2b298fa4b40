//! Keeping a task's paths to one holder.
//!
//! Tasks are in the log and claims are in the roster, so no single write covers both. Whoever gets paths through a
//! task therefore looks at the claims once more afterwards, and gives way if one came at the same moment.

use super::holding;
use super::plans::{find, plan};
use crate::model::error::{Error, Result};
use crate::model::keys::Key;
use crate::model::task::Task;
use crate::rules::facts::announcement;
use crate::rules::{Context, claims};
use crate::store::{Room, Write};
use crate::types::HeldClaim;

fn keys(paths: &[String]) -> Vec<Key> {
    paths.iter().map(|path| Key::of(path)).collect()
}

/// All that can keep an agent from a path.
pub struct Obstacles {
    claims: Vec<HeldClaim>,
    task_paths: Vec<HeldClaim>,
}

impl Obstacles {
    pub fn of(cx: &Context, room: &dyn Room) -> Result<Self> {
        Ok(Self { claims: claims::claimed(cx, room)?, task_paths: holding::paths(cx, room)? })
    }

    /// What keeps an agent from having these paths for a task. Its own claims do not, but its other tasks do.
    pub fn first(&self, agent: &str, paths: &[String]) -> Option<String> {
        let wanted = keys(paths);
        let claim = self.claims.iter().find(|claim| claims::is_in_the_way(claim, agent, &wanted));
        claim.or_else(|| self.task_paths.iter().find(|path| claims::overlaps(&path.key, &wanted))).map(describe)
    }
}

fn describe(claim: &HeldClaim) -> String {
    format!("{} is claimed by {}", claim.key, claim.held_by)
}

/// Refuses to add paths to a held task unless they are free.
pub fn require_free(cx: &Context, room: &dyn Room, task: &Task, added: &[String]) -> Result<()> {
    let mut obstacles = Obstacles::of(cx, room)?;
    let own_note = Some(format!("task {}", task.id));
    obstacles.task_paths.retain(|path| path.note != own_note);
    match obstacles.first(task.holder(), added) {
        Some(obstacle) => {
            Err(Error::forbidden(format!("{obstacle}, so it cannot be added to the paths of {}", task.id)))
        }
        None => Ok(()),
    }
}

/// Removes the claims on these paths that have lapsed, so that they do not come back with their holders.
pub fn end_lapsed_claims(cx: &Context, room: &mut dyn Room, agent: &str, paths: &[String]) -> Result<bool> {
    let changes = claims::ending_the_lapsed(cx, room, agent, &keys(paths))?;
    if changes.is_empty() {
        return Ok(false);
    }
    room.commit(Write::Members(changes))?;
    Ok(true)
}

/// The claim that has won a race for paths that `holder` has through a task, if one has.
pub fn lost_to(cx: &Context, room: &mut dyn Room, holder: &str, paths: &[String]) -> Result<Option<String>> {
    if paths.is_empty() {
        return Ok(None);
    }
    let wanted = keys(paths);
    Ok(claims::claimed(cx, room)?.iter().find(|claim| claims::is_in_the_way(claim, holder, &wanted)).map(describe))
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
    let Some(obstacle) = lost_to(cx, room, task.holder(), &task.definition.paths)? else {
        end_lapsed_claims(cx, room, task.holder(), &task.definition.paths)?;
        return Ok(None);
    };
    let text = format!("restored the paths of {id}, since the new ones were just claimed");
    let line = announcement(cx, agent, text, Vec::new(), [task.fact("paths", &old_paths)].into());
    room.commit(Write::Append(&mut [line]))?;
    Ok(Some(obstacle))
}
