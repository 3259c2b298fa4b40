//! What a hook asks before an agent uses one of its client's own tools.

use super::{Context, claims, pauses};
use crate::model::error::Result;
use crate::model::keys::Key;
use crate::model::names::AgentName;
use crate::store::Room;

pub fn check_action(cx: &Context, agent_name: String, paths: Vec<String>) -> Result<Option<String>> {
    let agent = AgentName::parse(&agent_name)?;
    let wanted = Vec::from_iter(paths.iter().map(|path| Key::of(path)));
    let objection = |room: &dyn Room| {
        if let Some(notice) = pauses::notice(room)? {
            return Ok(Some(format!("{notice} Call wait_for_messages, which returns when it is resumed.")));
        }
        let held = if wanted.is_empty() { Vec::new() } else { claims::all(cx, room)? };
        Ok(held.into_iter().find(|claim| claims::is_in_the_way(claim, &agent, &wanted)).map(|claim| {
            let key = claim.key;
            let holder = claim.held_by;
            let room = room.name();
            format!(
                "{key:?} is held by {holder:?} in room '{room}'. Ask there, or wait for it with claim and a timeout."
            )
        }))
    };
    let mut first = None;
    cx.read_rooms_of(&agent, None, objection, |_, objection| first = first.take().or(objection))?;
    Ok(first)
}
