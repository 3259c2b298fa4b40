//! What a hook asks before an agent uses one of its client's own tools.

use super::claims::held;
use super::{Context, pauses};
use crate::model::error::{Kind, Result};
use crate::model::keys::{self, Key};
use crate::model::names::AgentName;
use crate::store::Room;
use crate::wit::guard::ActionCheck;

pub fn check_action(cx: &Context, agent_name: String, paths: Vec<String>) -> Result<ActionCheck> {
    let agent = AgentName::parse(&agent_name)?;
    let files = Vec::from_iter(paths.iter().map(|path| Key::of_file(path)));
    let check_or_refuse = |room: &dyn Room| match check_room(cx, room, &agent, &files) {
        // The agent is known to be a member here, so a pause that cannot be read must not be taken for none.
        Err(error) if error.kind == Kind::Storage => Ok(refusal(format!(
            "Your room '{}' cannot be read, so it may be paused: {}. Tell your user, who can run agent-rooms doctor.",
            room.name(),
            error.message
        ))),
        outcome => outcome,
    };
    let mut all = ActionCheck { refusal: None, held_places: Vec::new(), warning: None };
    let warning = cx.read_rooms_of(&agent, None, check_or_refuse, |_, check| {
        all.refusal = all.refusal.take().or(check.refusal);
        all.held_places.extend(check.held_places);
    })?;
    all.held_places.sort();
    all.held_places.dedup();
    Ok(ActionCheck { warning, ..all })
}

fn check_room(cx: &Context, room: &dyn Room, agent: &str, files: &[Key]) -> Result<ActionCheck> {
    if let Some(notice) = pauses::notice(room)? {
        return Ok(refusal(format!("{notice} Call wait_for_messages, which returns when it is resumed.")));
    }
    let claims = if files.is_empty() { Vec::new() } else { held::all(cx, room)? };
    let mut held_places = Vec::new();
    for claim in claims.iter().filter(|claim| claim.held_by != agent) {
        if held::overlaps(&claim.key, files) {
            return Ok(refusal(format!(
                "{:?} is held by {:?} in room '{}'. Ask there, or wait for it with claim and a timeout.",
                claim.key,
                claim.held_by,
                room.name()
            )));
        }
        held_places.extend(keys::places_of(&claim.key));
    }
    Ok(ActionCheck { refusal: None, held_places, warning: None })
}

fn refusal(reason: String) -> ActionCheck {
    ActionCheck { refusal: Some(reason), held_places: Vec::new(), warning: None }
}
