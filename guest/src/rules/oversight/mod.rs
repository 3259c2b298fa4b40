//! What the person in charge sees and does.

mod board;
mod erasing;
pub(super) mod pause;
pub(super) mod pins;

pub use board::get_board;
pub use erasing::{delete_room, prune_room, redact_message};
pub use pause::{pause_room, resume_room};
pub use pins::{list_pins, pin_message, unpin_message};

pub use super::tasks::get_plan;
use super::teamwork::claims;
pub use super::teamwork::verdicts::get_judged;
use super::{Context, members};
use crate::model::error::{Error, Result};
use crate::model::keys::Key;
use crate::model::names::{AgentName, RoomName};
use crate::store::Room;
use crate::wit::oversight::RoomState;

pub fn get_room_state(cx: &Context, room_name: String) -> Result<RoomState> {
    cx.read(&RoomName::parse(&room_name)?, |room| {
        let edition = format!("{:x}", room.head()?.epoch);
        Ok(RoomState { edition, paused: pause::notice(room)?, pinned: pins::excerpts(room)? })
    })
}

pub fn check_action(cx: &Context, agent_name: String, paths: Vec<String>) -> Result<Option<String>> {
    let (agent, wanted) = (AgentName::parse(&agent_name)?, Vec::from_iter(paths.iter().map(|path| Key::of(path))));
    let objection = |room: &dyn Room| {
        if let Some(notice) = pause::notice(room)? {
            return Ok(Some(format!("{notice} Call wait_for_messages, which returns when it is resumed.")));
        }
        let held = if wanted.is_empty() { Vec::new() } else { claims::all(cx, room)? };
        Ok(held.into_iter().find(|claim| claims::is_in_the_way(claim, &agent, &wanted)).map(|claim| {
            let (key, holder, room) = (claim.key, claim.held_by, room.name());
            format!(
                "{key:?} is held by {holder:?} in room '{room}'. Ask there, or wait for it with claim and a timeout."
            )
        }))
    };
    let mut first = None;
    cx.read_rooms_of(&agent, None, objection, |_, objection| first = first.take().or(objection))?;
    Ok(first)
}

pub fn kick_member(cx: &Context, room_name: String, by: String, agent_name: String) -> Result<()> {
    let (by, agent) = (AgentName::parse(&by)?, AgentName::parse(&agent_name)?);
    cx.write(&RoomName::parse(&room_name)?, |room| match room.members()?.contains_key(&*agent) {
        true => members::leave(room, &agent),
        false => Err(Error::other("AGENT_NOT_IN_ROOM", format!("Room '{room_name}' has no member '{agent}'."))),
    })?;
    members::hand_over_tasks(cx, &room_name, &by);
    Ok(())
}
