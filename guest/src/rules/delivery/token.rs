//! Moving read positions by the token that came with some messages.

use serde::{Deserialize, Serialize};

use crate::model::error::{Error, Kind, Result};
use crate::model::names::RoomName;
use crate::model::position::Position;
use crate::rules::Context;
use crate::store::Write;

#[derive(Deserialize, Serialize)]
pub(super) struct Token {
    pub agent: String,
    pub rooms: Vec<(String, Advance)>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Advance {
    pub from: Position,
    /// What was handed over, or found to hold nothing.
    pub by: Position,
    /// What the room had in place of `from`, if its log had been edited since that was stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stored: Option<Position>,
}

pub fn mark_read(cx: &Context, token: String) -> Result<()> {
    // If earlier messages were taken back meanwhile, moving on would jump over them.
    move_positions(
        cx,
        &token,
        |now, advance| if now.is_behind(&advance.from) { now.clone() } else { now.merged(&advance.by) },
    )
}

pub fn mark_unread(cx: &Context, token: String) -> Result<()> {
    move_positions(cx, &token, |now, advance| now.common(&advance.from))
}

fn move_positions(cx: &Context, token: &str, moved: impl Fn(&Position, &Advance) -> Position) -> Result<()> {
    let Token { agent, rooms } =
        serde_json::from_str(token).map_err(|_| Error::validation("token is not one that peek-unread gave"))?;
    for (room, advance) in &rooms {
        let result = cx.write(&RoomName::parse(room)?, |room| {
            let Some(member) = room.members()?.get(&agent) else { return Ok(()) };
            let now = member.position.as_ref().filter(|now| Some(*now) != advance.stored.as_ref());
            let position = moved(now.unwrap_or(&advance.from), advance);
            room.commit(Write::Position(&agent, position))
        });
        result.or_else(|error| if error.kind == Kind::RoomNotFound { Ok(()) } else { Err(error) })?;
    }
    Ok(())
}
