//! Which claims are in force.

use crate::model::error::Result;
use crate::model::keys::Key;
use crate::model::member::{Change, Claim};
use crate::model::time;
use crate::rules::tasks::holding;
use crate::rules::{Context, presence};
use crate::store::Room;
use crate::types::HeldClaim;

/// All that the room stores for an agent, including claims that have lapsed and those that it has only requested.
pub fn stored<'r>(room: &'r dyn Room, agent: &str) -> Result<&'r [Claim]> {
    Ok(room.members()?.get(agent).map_or(&[], |member| &member.claims))
}

/// Those of an agent's stored claims that are in force.
pub fn live(cx: &Context, agent: &str, stored: &[Claim]) -> Vec<Claim> {
    let now_ms = cx.now_ms();
    let unexpired = Vec::from_iter(stored.iter().filter(|claim| now_ms < claim.expires_ms).cloned());
    if unexpired.is_empty() || presence::has_died(cx, agent) { Vec::new() } else { unexpired }
}

/// The claims that were made with `claim`, as opposed to the paths of tasks.
pub fn claimed(cx: &Context, room: &dyn Room) -> Result<Vec<HeldClaim>> {
    let mut claims = Vec::new();
    for (name, member) in room.members()? {
        for Claim { key, expires_ms, note } in live(cx, name, &member.claims) {
            claims.push(HeldClaim { key, held_by: name.clone(), expires_at: time::format(expires_ms), note });
        }
    }
    Ok(claims)
}

/// The claims, and the paths of held tasks.
pub fn all(cx: &Context, room: &dyn Room) -> Result<Vec<HeldClaim>> {
    let mut claims = claimed(cx, room)?;
    let mut task_paths = holding::paths(cx, room)?;
    if !claims.is_empty() && !task_paths.is_empty() {
        // A taker that lost a race to a claim may have been cut off before it gave the task back. It was never told
        // that it has the path, and so it does not count as a second holder.
        let keys = Vec::from_iter(claims.iter().map(|claim| (Key::of(&claim.key), &claim.held_by)));
        task_paths.retain(|path| {
            let path_key = Key::of(&path.key);
            !keys.iter().any(|(key, holder)| **holder != path.held_by && key.overlaps(&path_key))
        });
    }
    claims.extend(task_paths);
    Ok(claims)
}

/// What others hold that keeps an agent from having the `wanted` keys.
pub fn in_the_way(cx: &Context, room: &dyn Room, agent: &str, wanted: &[Key]) -> Result<Vec<HeldClaim>> {
    let mut claims = all(cx, room)?;
    claims.retain(|claim| is_in_the_way(claim, agent, wanted));
    Ok(claims)
}

pub fn is_in_the_way(claim: &HeldClaim, agent: &str, wanted: &[Key]) -> bool {
    claim.held_by != agent && overlaps(&claim.key, wanted)
}

pub fn overlaps(key: &str, wanted: &[Key]) -> bool {
    Key::of(key).overlaps_any(wanted)
}

/// The changes that remove what others have stored on keys that `agent` has found free. A lapsed claim would otherwise
/// come back with its holder, and a request could still be granted.
pub fn displacing_others(cx: &Context, room: &dyn Room, agent: &str, wanted: &[Key]) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for (name, member) in room.members()? {
        if name != agent && member.claims.iter().any(|claim| overlaps(&claim.key, wanted)) {
            let mut kept = live(cx, name, &member.claims);
            kept.retain(|claim| !overlaps(&claim.key, wanted));
            changes.push(Change { claims: Some(kept), ..Change::to(name) });
        }
    }
    Ok(changes)
}
