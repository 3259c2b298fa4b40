//! What a hook asks before an agent uses one of its client's own tools.

use super::claims::held;
use super::{Context, live_runs, pauses};
use crate::model::error::{Kind, Result};
use crate::model::keys::{self, Key};
use crate::model::names::AgentName;
use crate::model::run::Role;
use crate::store::Room;
use crate::wit::guard::ActionCheck;

/// Why an agent must not act. Each holds the facts, in sentences that a person may read too.
enum Objection {
    Paused(String),
    /// The agent is known to be a member of the room, so a pause that cannot be read must not be taken for none.
    Unreadable(String),
    Held(String),
}

#[derive(Default)]
struct Findings {
    objection: Option<Objection>,
    held_places: Vec<String>,
}

pub fn check_action(cx: &Context, agent_name: String, paths: Vec<String>) -> Result<ActionCheck> {
    let agent = AgentName::parse(&agent_name)?;
    let files = Vec::from_iter(paths.iter().map(|path| Key::of_file(path)));
    let (Findings { objection, held_places }, warning) = check_rooms(cx, &agent, &files)?;
    let refusal = objection.map(|objection| with_advice(objection, role_under_run(cx, &agent)));
    Ok(ActionCheck { refusal, held_places, warning })
}

/// Says which of the agent's rooms is paused or might be, if any.
pub fn pause_of(cx: &Context, agent: &str) -> Result<Option<String>> {
    let (findings, _) = check_rooms(cx, agent, &[])?;
    Ok(match findings.objection {
        Some(Objection::Paused(facts) | Objection::Unreadable(facts)) => Some(facts),
        Some(Objection::Held(_)) | None => None,
    })
}

/// An agent under `run` has no tool that waits for mail, and a reviewer there has none for claims.
fn with_advice(objection: Objection, role_under_run: Option<Role>) -> String {
    let (facts, advice) = match (objection, role_under_run) {
        (Objection::Paused(facts), None) => (facts, "Call wait_for_messages, which returns when it is resumed."),
        (Objection::Paused(facts), Some(_)) => (facts, "End your turn: you are started again when it is resumed."),
        (Objection::Unreadable(facts), _) => (facts, "Tell your user, who can run agent-rooms doctor."),
        (Objection::Held(facts), Some(Role::Reviewer)) => (facts, "Ask there."),
        (Objection::Held(facts), _) => (facts, "Ask there, or wait for it with claim and a timeout."),
    };
    format!("{facts} {advice}")
}

fn role_under_run(cx: &Context, agent: &str) -> Option<Role> {
    let mut role = None;
    let role_here = |room: &dyn Room| Ok(live_runs::of(cx, room, agent)?.map(|run| run.role));
    // Only the advice depends on this, so a failure must not lose the refusal.
    let _ = cx.read_rooms_of(agent, None, role_here, |_, found| role = role.or(found));
    role
}

/// Also gives a warning if a room was passed over.
fn check_rooms(cx: &Context, agent: &str, files: &[Key]) -> Result<(Findings, Option<String>)> {
    let check_or_object = |room: &dyn Room| match check_room(cx, room, agent, files) {
        Err(error) if error.kind == Kind::Storage => {
            let facts = format!("Your room '{}' cannot be read, so it may be paused: {}.", room.name(), error.message);
            Ok(Objection::Unreadable(facts).into())
        }
        outcome => outcome,
    };
    let mut all = Findings::default();
    let warning = cx.read_rooms_of(agent, None, check_or_object, |_, findings| {
        all.objection = all.objection.take().or(findings.objection);
        all.held_places.extend(findings.held_places);
    })?;
    all.held_places.sort();
    all.held_places.dedup();
    Ok((all, warning))
}

fn check_room(cx: &Context, room: &dyn Room, agent: &str, files: &[Key]) -> Result<Findings> {
    if let Some(notice) = pauses::notice(room)? {
        return Ok(Objection::Paused(notice).into());
    }
    let claims = if files.is_empty() { Vec::new() } else { held::all(cx, room)? };
    let mut held_places = Vec::new();
    for claim in claims.iter().filter(|claim| claim.held_by != agent) {
        if held::overlaps(&claim.key, files) {
            let facts = format!("{:?} is held by {:?} in room '{}'.", claim.key, claim.held_by, room.name());
            return Ok(Objection::Held(facts).into());
        }
        held_places.extend(keys::places_of(&claim.key));
    }
    Ok(Findings { objection: None, held_places })
}

impl From<Objection> for Findings {
    fn from(objection: Objection) -> Self {
        Self { objection: Some(objection), held_places: Vec::new() }
    }
}
