//! Recording a wait for keys, and finding out for whom an agent waits.
//!
//! The keys are stored as [requests](Claim::request), and their holders are looked up by whoever asks. So the answer is
//! right even if a key has changed hands since the waiter's last poll.

use std::collections::BTreeSet;

use super::held;
use crate::model::error::Result;
use crate::model::keys::Key;
use crate::model::member::{Change, Claim};
use crate::model::presence::Waiting;
use crate::rules::delivery::deadlocks;
use crate::rules::{Context, presence};
use crate::store::{Room, Write};
use crate::types::HeldClaim;

/// In a busy room a waiter looks many times a second, and need not record its wait or look for a deadlock that often.
const RECORD_EVERY_MS: u64 = 1000;

/// Records that an agent waits for keys. If that wait would close a ring, it ends instead, and the warning is given.
pub fn continue_unless_deadlocked(
    cx: &Context,
    room: &mut dyn Room,
    agent: &str,
    keys: &[String],
    obstacles: &[HeldClaim],
) -> Result<Option<String>> {
    let recorded = room.waiting(agent);
    let is_new = !recorded.for_claim || !presence::is_waiting(cx, room, agent);
    let is_due = is_new || cx.now_ms() >= recorded.since_ms + RECORD_EVERY_MS;
    // This comes before the record, or the others in the ring would see the deadlock and give up too.
    if is_due && let Some(warning) = deadlocks::warning_for_claim(cx, room, agent, obstacles)? {
        end(room, agent);
        return Ok(Some(warning));
    }

    let stored = held::stored(room, agent)?;
    let mut claims = stored.to_vec();
    if is_new {
        // A wait that has ended leaves its requests behind.
        claims.retain(|claim| !claim.is_request() || keys.contains(&claim.key));
    }
    let has_dropped_any = claims.len() < stored.len();
    let requests = Vec::from_iter(claims.iter().filter(|claim| claim.is_request()).cloned());
    let missing = missing_requests(&requests, keys);
    if has_dropped_any || !missing.is_empty() {
        claims.extend(missing);
        room.commit(Write::Members(vec![Change { claims: Some(claims), ..Change::to(agent) }]))?;
    }
    if is_due {
        room.set_waiting(agent, Waiting { since_ms: cx.now_ms(), reply_to: None, for_claim: true });
    }
    Ok(None)
}

pub fn end(room: &dyn Room, agent: &str) {
    room.set_waiting(agent, Waiting::default());
}

/// A request for each of the keys that is not among the `stored` ones.
pub fn missing_requests(stored: &[Claim], keys: &[String]) -> Vec<Claim> {
    let is_missing = |key: &&String| !stored.iter().any(|claim| claim.key == **key);
    keys.iter().filter(is_missing).map(|key| Claim::request(key)).collect()
}

/// What others hold of the keys that an agent waits for. It is empty if the agent waits for none.
pub fn awaited_by(cx: &Context, room: &dyn Room, agent: &str) -> Result<Vec<HeldClaim>> {
    let requests = held::stored(room, agent)?.iter().filter(|claim| claim.is_request());
    let wanted = Vec::from_iter(requests.map(|request| Key::of(&request.key)));
    if wanted.is_empty() || !room.waiting(agent).for_claim || !presence::is_waiting(cx, room, agent) {
        return Ok(Vec::new());
    }
    held::in_the_way(cx, room, agent, &wanted)
}

/// The holders of these claims, each once.
pub fn holders(claims: &[HeldClaim]) -> Vec<String> {
    let names = BTreeSet::from_iter(claims.iter().map(|claim| &claim.held_by));
    names.into_iter().cloned().collect()
}
