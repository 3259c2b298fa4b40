//! Granting a claim, so that a path has one holder even if a task is taken at the same moment.
//!
//! Claims are stored with the members and tasks in the log, so no single write covers both. A claim therefore takes
//! three steps:
//!
//! 1. The claimer stores a [request](Claim::request) for each key, which binds nobody.
//! 2. It reads the tasks, and gives up if one that is held has such a path.
//! 3. It turns the requests into claims. This write is overtaken if the members have changed since step 2.
//!
//! A taker writes to the log first, and then reads the members (`tasks::paths::lost_to`). If it came too late for step 2,
//! it finds either the claim, and gives the task back, or the request, and removes it, which overtakes step 3. Neither
//! side keeps anything in memory between its steps, so either can be cut off anywhere and repeat its call.

use super::{held, waiting};
use crate::model::error::{Error, Result};
use crate::model::keys::Key;
use crate::model::member::{Change, Claim};
use crate::model::names::{AgentName, RoomName};
use crate::model::validate;
use crate::rules::tasks::holding;
use crate::rules::{Context, members, pauses, presence};
use crate::store::{Room, Write};
use crate::types::HeldClaim;
use crate::wit::claims::{ClaimOutcome, Conflict};

const MAX_HELD: usize = 1000;
const MAX_NOTE_CHARS: usize = 200;
const MAX_CONFLICTS: usize = 50;
const DEFAULT_TTL_SECONDS: u32 = 1800;
pub(super) const MAX_TTL_SECONDS: u32 = 7 * 24 * 3600;

/// The arguments of a claim.
struct Wish {
    agent: AgentName,
    /// The keys as the agent wrote them.
    texts: Vec<String>,
    keys: Vec<Key>,
    ttl_ms: u64,
    note: Option<String>,
}

impl Wish {
    fn parse(agent_name: &str, texts: Vec<String>, ttl: Option<u32>, note: Option<String>) -> Result<Self> {
        let agent = AgentName::parse(agent_name)?;
        let keys = Key::parse_all("keys", &texts)?;
        let ttl_seconds = validate::within("ttl", ttl.unwrap_or(DEFAULT_TTL_SECONDS), 1..=MAX_TTL_SECONDS)?;
        validate::optional_length("note", note.as_deref(), MAX_NOTE_CHARS)?;
        Ok(Self { agent, texts, keys, ttl_ms: u64::from(ttl_seconds) * 1000, note })
    }
}

pub fn claim(
    cx: &Context,
    agent_name: String,
    room_name: String,
    keys: Vec<String>,
    ttl: Option<u32>,
    note: Option<String>,
) -> Result<ClaimOutcome> {
    let wish = Wish::parse(&agent_name, keys, ttl, note)?;
    cx.write(&RoomName::parse(&room_name)?, |room| {
        members::join_if_needed(cx, room, &wish.agent, pauses::refuse_if_paused)?;
        let obstacles = try_to_grant(cx, room, &wish)?;
        Ok(outcome(cx, obstacles))
    })
}

pub fn poll_claim(
    cx: &Context,
    agent_name: String,
    room_name: String,
    keys: Vec<String>,
    ttl: Option<u32>,
    note: Option<String>,
) -> Result<ClaimOutcome> {
    let wish = Wish::parse(&agent_name, keys, ttl, note)?;
    presence::note_activity(cx, &wish.agent);
    cx.write(&RoomName::parse(&room_name)?, |room| {
        let obstacles = try_to_grant(cx, room, &wish)?;
        if obstacles.is_empty() {
            waiting::end(room, &wish.agent);
            return Ok(outcome(cx, obstacles));
        }
        let warning = waiting::continue_unless_deadlocked(cx, room, &wish.agent, &wish.texts, &obstacles)?;
        Ok(ClaimOutcome { warning, ..outcome(cx, obstacles) })
    })
}

/// Grants all the keys, or else gives what is in the way.
fn try_to_grant(cx: &Context, room: &mut dyn Room, wish: &Wish) -> Result<Vec<HeldClaim>> {
    let agent = &wish.agent;
    loop {
        if !room.has_member(agent)? {
            return Err(Error::not_in_room(agent, room.name()));
        }
        pauses::refuse_if_paused(room)?;
        holding::hand_over_lapsed(cx, room, agent)?;
        let obstacles = held::in_the_way(cx, room, agent, &wish.keys)?;
        if !obstacles.is_empty() {
            return Ok(obstacles);
        }

        let stored = held::stored(room, agent)?;
        let granted = with_new_claims(cx, stored, wish)?;
        // An earlier claim on a key serves as its request, so a renewal takes one write.
        let requests = waiting::missing_requests(stored, &wish.texts);
        if requests.is_empty() {
            let mut changes = held::displacing_others(cx, room, agent, &wish.keys)?;
            changes.push(Change { claims: Some(granted), ..Change::to(agent) });
            room.commit(Write::Members(changes))?;
            return Ok(Vec::new());
        }
        let claims = [stored, &requests].concat();
        room.commit(Write::Members(vec![Change { claims: Some(claims), ..Change::to(agent) }]))?;
    }
}

/// What the agent holds once its wish is granted.
fn with_new_claims(cx: &Context, stored: &[Claim], wish: &Wish) -> Result<Vec<Claim>> {
    let live = held::live(cx, &wish.agent, stored);
    let mut claims = Vec::from_iter(live.into_iter().map(|claim| (Key::of(&claim.key), claim)));
    for text in &wish.texts {
        let key = Key::of(text);
        let mut note = wish.note.clone();
        if let Some(at) = claims.iter().position(|(held, _)| held.is_same_as(&key)) {
            let (_, renewed) = claims.remove(at);
            note = note.or(renewed.note);
        }
        claims.push((key, Claim { key: text.clone(), expires_ms: cx.now_ms() + wish.ttl_ms, note }));
    }
    if claims.len() > MAX_HELD {
        let message = format!("keys: an agent can hold {MAX_HELD}; release some, or claim a directory");
        return Err(Error::validation(message));
    }
    Ok(claims.into_iter().map(|(_, claim)| claim).collect())
}

fn outcome(cx: &Context, obstacles: Vec<HeldClaim>) -> ClaimOutcome {
    let mut conflicts = Vec::new();
    for HeldClaim { key, held_by, expires_at, note } in obstacles.into_iter().take(MAX_CONFLICTS) {
        let offline = !presence::is_online(cx, &held_by);
        conflicts.push(Conflict { key, held_by, expires_at, note, offline });
    }
    ClaimOutcome { granted: conflicts.is_empty(), conflicts, warning: None }
}
