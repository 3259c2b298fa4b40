//! Claims on tasks and paths. They are part of the roster, whose writes have one winner.
//!
//! A held task's paths count as claims too, but are in the log. So whoever takes either looks at the other once
//! more afterwards, and gives way if it has been raced.

use crate::model::error::{Error, Result};
use crate::model::keys::Key;
use crate::model::member::{Change, Claim, Member};
use crate::model::names::{AgentName, RoomName};
use crate::model::{time, validate};
use crate::rules::pauses;
use crate::rules::tasks::holding;
use crate::rules::{Context, members, presence};
use crate::store::{Room, Write};
use crate::types::HeldClaim;
use crate::wit::claims::{ClaimOutcome, Conflict};

const MAX_HELD: usize = 1000;
const MAX_NOTE_CHARS: usize = 200;
const MAX_CONFLICTS: usize = 50;
const DEFAULT_TTL_SECONDS: u32 = 1800;
const MAX_TTL_SECONDS: u32 = 7 * 24 * 3600;

fn live(cx: &Context, agent: &str, member: &Member) -> Vec<Claim> {
    if member.claims.is_empty() || presence::has_died(cx, agent) {
        return Vec::new();
    }
    member.claims.iter().filter(|claim| cx.now_ms() < claim.expires_ms).cloned().collect()
}

/// Those that were made with `claim`.
pub fn claimed(cx: &Context, room: &dyn Room) -> Result<Vec<HeldClaim>> {
    let of = |(name, member): (&String, _)| {
        Vec::from_iter(live(cx, name, member).into_iter().map(|claim| describe(name, claim)))
    };
    Ok(room.members()?.iter().flat_map(of).collect())
}

/// Those, and the paths of held tasks.
pub fn all(cx: &Context, room: &dyn Room) -> Result<Vec<HeldClaim>> {
    Ok([claimed(cx, room)?, holding::paths(cx, room)?].concat())
}

pub fn is_in_the_way(claim: &HeldClaim, agent: &str, wanted: &[Key]) -> bool {
    claim.held_by != agent && overlaps(&claim.key, wanted)
}

pub fn overlaps(key: &str, wanted: &[Key]) -> bool {
    let held = Key::of(key);
    wanted.iter().any(|key| key.overlaps(&held))
}

/// For keys that were found free: what has lapsed must not come back with its holder, once someone else has it.
pub fn ending_the_lapsed(cx: &Context, room: &dyn Room, agent: &str, wanted: &[Key]) -> Result<Vec<Change>> {
    let holders = room
        .members()?
        .iter()
        .filter(|(name, member)| *name != agent && member.claims.iter().any(|claim| overlaps(&claim.key, wanted)));
    let change = |(name, member): (&String, &Member)| {
        let kept = live(cx, name, member).into_iter().filter(|claim| !overlaps(&claim.key, wanted));
        Change { claims: Some(kept.collect()), ..Change::to(name) }
    };
    Ok(holders.map(change).collect())
}

fn describe(holder: &str, Claim { key, expires_ms, note }: Claim) -> HeldClaim {
    HeldClaim { key, held_by: holder.into(), expires_at: time::format(expires_ms), note }
}

pub fn claim(
    cx: &Context,
    agent_name: String,
    room_name: String,
    keys: Vec<String>,
    ttl: Option<u32>,
    note: Option<String>,
) -> Result<ClaimOutcome> {
    attempt(cx, agent_name, room_name, keys, ttl, note, |_| Ok(()))
}

pub fn poll_claim(
    cx: &Context,
    agent_name: String,
    room_name: String,
    keys: Vec<String>,
    ttl: Option<u32>,
    note: Option<String>,
) -> Result<ClaimOutcome> {
    attempt(cx, agent_name.clone(), room_name, keys, ttl, note, |room| {
        Err(Error::not_in_room(&agent_name, room.name()))
    })
}

fn attempt(
    cx: &Context,
    agent_name: String,
    room_name: String,
    keys: Vec<String>,
    ttl: Option<u32>,
    note: Option<String>,
    may_join: impl Fn(&dyn Room) -> Result<()>,
) -> Result<ClaimOutcome> {
    let (agent, wanted) = (AgentName::parse(&agent_name)?, Key::parse_all("keys", &keys)?);
    let ttl_ms = u64::from(validate::within("ttl", ttl.unwrap_or(DEFAULT_TTL_SECONDS), 1..=MAX_TTL_SECONDS)?) * 1000;
    validate::optional_length("note", note.as_deref(), MAX_NOTE_CHARS)?;
    let refusal = |claims: Vec<HeldClaim>| {
        let in_the_way = claims.into_iter().filter(|claim| is_in_the_way(claim, &agent, &wanted)).take(MAX_CONFLICTS);
        let conflicts = Vec::from_iter(in_the_way.map(|HeldClaim { key, held_by, expires_at, note }| Conflict {
            offline: !presence::is_online(cx, &held_by),
            key,
            held_by,
            expires_at,
            note,
        }));
        (!conflicts.is_empty()).then_some(ClaimOutcome { granted: false, conflicts })
    };
    let mut before_grant: Option<Vec<Claim>> = None;
    let outcome = cx.write(&RoomName::parse(&room_name)?, |room| {
        loop {
            room.read_members_first()?;
            if let Some(before) = &before_grant {
                let Some(raced) = refusal(holding::paths(cx, room)?) else {
                    return Ok(ClaimOutcome { granted: true, conflicts: Vec::new() });
                };
                let undo = Change { claims: Some(before.clone()), ..Change::to(&agent) };
                return room.commit(Write::Members(vec![undo])).map(|()| raced);
            }
            pauses::refuse_if_paused(room)?;
            members::join_if_needed(cx, room, &agent, &may_join)?;
            holding::hand_over_lapsed(cx, room, &agent)?;
            if let Some(refused) = refusal(all(cx, room)?) {
                return Ok(refused);
            }
            let (members, mut changes) = (room.members()?, ending_the_lapsed(cx, room, &agent, &wanted)?);
            let mut held = members.get(&*agent).map(|member| live(cx, &agent, member)).unwrap_or_default();
            let before = held.clone();
            for (key, path) in keys.iter().zip(&wanted) {
                let renewed = held.iter().position(|claim| Key::of(&claim.key).is_same_as(path)).map(|at| held.remove(at));
                let note = note.clone().or(renewed.and_then(|claim| claim.note));
                held.push(Claim { key: key.clone(), expires_ms: cx.now_ms() + ttl_ms, note });
            }
            if held.len() > MAX_HELD {
                return Err(Error::validation(format!(
                    "keys: an agent can hold {MAX_HELD}; release some, or claim a directory"
                )));
            }
            changes.push(Change { claims: Some(held), ..Change::to(&agent) });
            room.commit(Write::Members(changes))?;
            before_grant = Some(before);
        }
    });
    outcome.map_err(|error| if before_grant.is_some() { error.after_a_commit() } else { error })
}

pub fn release(cx: &Context, agent_name: String, room_name: String, keys: Option<Vec<String>>) -> Result<Vec<String>> {
    let agent = AgentName::parse(&agent_name)?;
    let given =
        keys.map(|keys| if keys.is_empty() { Ok(Vec::new()) } else { Key::parse_all("keys", &keys) }).transpose()?;
    let is_given =
        |claim: &Claim| given.as_ref().is_none_or(|keys| keys.iter().any(|key| Key::of(&claim.key).is_within(key)));
    cx.write(&RoomName::parse(&room_name)?, |room| {
        let held = room.members()?.get(&*agent).map(|member| live(cx, &agent, member)).unwrap_or_default();
        let (released, kept): (Vec<_>, _) = held.into_iter().partition(is_given);
        if !released.is_empty() {
            room.commit(Write::Members(vec![Change { claims: Some(kept), ..Change::to(&agent) }]))?;
        }
        Ok(released.into_iter().map(|claim| claim.key).collect())
    })
}
