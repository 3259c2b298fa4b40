//! Marking messages as read or unread, by the token that was delivered with them.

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
    /// The reader's position when the messages were fetched.
    pub from: Position,
    /// The messages that were delivered, or skipped because they are not for the reader.
    pub by: Position,
    /// The stored position, if it differs from `from` because the log was edited after it was stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stored: Option<Position>,
}

pub fn mark_read(cx: &Context, token: String) -> Result<()> {
    // If earlier messages were marked unread in the meantime, the position stays, or it would skip them.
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
        // A room that has been deleted has no position to move.
        if let Err(error) = result
            && error.kind != Kind::RoomNotFound
        {
            return Err(error);
        }
    }
    Ok(())
}
