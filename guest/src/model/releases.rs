//! Which changes to members concern an agent that waits for keys, so that a store wakes it for those alone.

use super::keys::{Key, KeySet};
use super::member::{Change, Claim, Members};

/// Whether a waiter must look again after these changes. A waiter's keys are stored as [requests](Claim::request)
/// before it sleeps, and a change to the members is overtaken by new ones, so none is overlooked.
pub fn concern_a_waiter(before: &Members, changes: &[Change], now_ms: u64) -> bool {
    let ended = Vec::from_iter(changes.iter().flat_map(|change| ended_by(before, change)));
    // A waiter whose request was removed has to store it again, unless it has itself been removed.
    if ended.iter().any(|claim| claim.is_request()) {
        return true;
    }
    let has_leaver = changes.iter().any(|change| change.left == Some(true));
    if ended.is_empty() && !has_leaver {
        return false;
    }
    let mut requests = before.values().flat_map(|member| &member.claims).filter(|claim| claim.is_request()).peekable();
    if requests.peek().is_none() {
        return false;
    }
    // The paths of a leaver's tasks are free too, and they are not known here.
    let freed = KeySet::of(ended.iter().filter(|claim| now_ms < claim.expires_ms).map(|claim| &*claim.key));
    has_leaver || requests.any(|request| freed.first_overlapping(&Key::of(&request.key)).is_some())
}

/// The claims and requests that a change removes or shortens. A request that is granted is not among them.
fn ended_by<'m>(before: &'m Members, change: &Change) -> Vec<&'m Claim> {
    let (Some(member), Some(after)) = (before.get(&change.name), &change.claims) else { return Vec::new() };
    let goes_on = |old: &Claim| after.iter().any(|new| new.expires_ms >= old.expires_ms && new.key == old.key);
    member.claims.iter().filter(|old| !goes_on(old)).collect()
}
