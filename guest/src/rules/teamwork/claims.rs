//! Claims on tasks and paths. They are part of the roster, whose writes have one winner.

use crate::model::error::{Error, Result};
use crate::model::member::{Change, Claim, Member};
use crate::model::names::{AgentName, RoomName};
use crate::model::{time, validate};
use crate::rules::{Context, members, presence};
use crate::store::Write;
use crate::types::HeldClaim;
use crate::wit::teamwork::{ClaimOutcome, ClaimOutcomeV2, Conflict};

const MAX_KEYS: usize = 100;
const MAX_KEY_CHARS: usize = 300;
const MAX_HELD: usize = 1000;
const MAX_NOTE_CHARS: usize = 200;
const MAX_CONFLICTS: usize = 50;
const DEFAULT_TTL_SECONDS: u32 = 1800;
const MAX_TTL_SECONDS: u32 = 7 * 24 * 3600;
/// How long claims outlast their holder's server, so that a restart loses none.
const GRACE_MS: u64 = 60_000;

/// The same for every spelling of a path: `./src//a/`, `src\a`, `src/a/**` and, as on macOS, `SRC/a`.
fn segments(key: &str) -> Vec<String> {
    let mut segments = Vec::new();
    for segment in key.trim().split(['/', '\\']) {
        match segment {
            "" | "." => {}
            "*" | "**" => break,
            ".." if segments.last().is_some_and(|last| last != "..") => drop(segments.pop()),
            _ => segments.push(segment.to_ascii_lowercase()),
        }
    }
    segments
}

fn parse_keys(keys: &[String]) -> Result<Vec<Vec<String>>> {
    validate::within("the number of keys", keys.len(), 1..=MAX_KEYS)?;
    keys.iter().map(|key| parse_key(key.trim())).collect()
}

/// Agents have their checkouts in different places, so only a path within one can be compared.
fn parse_key(key: &str) -> Result<Vec<String>> {
    validate::label("each of keys", key, MAX_KEY_CHARS)?;
    let path = segments(key);
    let is_outside =
        |first: &String| ["..", "~"].contains(&first.as_str()) || (first.len() == 2 && first.ends_with(':'));
    if key.starts_with(['/', '\\']) || path.first().is_some_and(is_outside) {
        return Err(Error::validation(format!(
            "keys: give {key:?} relative to the repository's root, like src/lib.rs"
        )));
    }
    Ok(path)
}

fn live(cx: &Context, agent: &str, member: &Member) -> Vec<Claim> {
    let now_ms = cx.now_ms();
    let lapsed = || presence::server_silence_ms(cx, agent).is_some_and(|ms| ms > GRACE_MS);
    if member.claims.is_empty() || lapsed() {
        return Vec::new();
    }
    member.claims.iter().filter(|claim| now_ms < claim.expires_ms).cloned().collect()
}

pub fn held_by(cx: &Context, agent: &str, member: &Member) -> Vec<HeldClaim> {
    live(cx, agent, member).into_iter().map(|claim| describe(agent, claim)).collect()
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
    let ClaimOutcomeV2 { granted, conflicts } = claim_v2(cx, agent_name, room_name, keys, ttl, note)?;
    let held = |Conflict { key, held_by, expires_at, note, .. }| HeldClaim { key, held_by, expires_at, note };
    Ok(ClaimOutcome { granted, conflicts: conflicts.map(|conflicts| conflicts.into_iter().map(held).collect()) })
}

pub fn claim_v2(
    cx: &Context,
    agent_name: String,
    room_name: String,
    keys: Vec<String>,
    ttl: Option<u32>,
    note: Option<String>,
) -> Result<ClaimOutcomeV2> {
    let (agent, wanted) = (AgentName::parse(&agent_name)?, parse_keys(&keys)?);
    let ttl_ms = u64::from(validate::within("ttl", ttl.unwrap_or(DEFAULT_TTL_SECONDS), 1..=MAX_TTL_SECONDS)?) * 1000;
    validate::optional_length("note", note.as_deref(), MAX_NOTE_CHARS)?;
    let overlaps = |claim: &Claim| {
        let held = segments(&claim.key);
        wanted.iter().any(|key| key.starts_with(&held) || held.starts_with(key))
    };
    cx.write(&RoomName::parse(&room_name)?, |room| {
        members::act_in(cx, room, &agent, |_| Ok(()))?;
        let members = room.members()?;
        let (mut changes, mut conflicts) = (Vec::new(), Vec::new());
        for (name, member) in
            members.iter().filter(|(name, member)| **name != *agent && member.claims.iter().any(overlaps))
        {
            let live = live(cx, name, member);
            let offline = (!presence::is_online(cx, name)).then_some(true);
            for claim in live.iter().filter(|claim| overlaps(claim)) {
                let HeldClaim { key, held_by, expires_at, note } = describe(name, claim.clone());
                conflicts.push(Conflict { key, held_by, expires_at, note, offline });
            }
            // What has lapsed must not come back with its holder, once someone else has it.
            changes.push(Change { claims: Some(live), ..Change::to(name) });
        }
        if !conflicts.is_empty() {
            conflicts.truncate(MAX_CONFLICTS);
            return Ok(ClaimOutcomeV2 { granted: false, conflicts: Some(conflicts) });
        }
        let mut held = members.get(&*agent).map(|member| live(cx, &agent, member)).unwrap_or_default();
        for (key, path) in keys.iter().zip(&wanted) {
            let renewed = held.iter().position(|claim| segments(&claim.key) == *path).map(|at| held.remove(at));
            let note = note.clone().or(renewed.and_then(|claim| claim.note));
            held.push(Claim { key: key.clone(), expires_ms: cx.now_ms() + ttl_ms, note });
        }
        if held.len() > MAX_HELD {
            return Err(Error::validation(format!(
                "keys: an agent can hold {MAX_HELD}; release some, or claim a directory"
            )));
        }
        changes.push(Change { claims: Some(held), ..Change::to(&agent) });
        room.commit(Write::Members(changes)).map(|()| ClaimOutcomeV2 { granted: true, conflicts: None })
    })
}

pub fn release(cx: &Context, agent_name: String, room_name: String, keys: Option<Vec<String>>) -> Result<Vec<String>> {
    let agent = AgentName::parse(&agent_name)?;
    let given = keys.map(|keys| if keys.is_empty() { Ok(Vec::new()) } else { parse_keys(&keys) }).transpose()?;
    let is_given =
        |claim: &Claim| given.as_ref().is_none_or(|keys| keys.iter().any(|key| segments(&claim.key).starts_with(key)));
    cx.write(&RoomName::parse(&room_name)?, |room| {
        let held = room.members()?.get(&*agent).map(|member| live(cx, &agent, member)).unwrap_or_default();
        let (released, kept): (Vec<_>, _) = held.into_iter().partition(is_given);
        if !released.is_empty() {
            room.commit(Write::Members(vec![Change { claims: Some(kept), ..Change::to(&agent) }]))?;
        }
        Ok(released.into_iter().map(|claim| claim.key).collect())
    })
}
