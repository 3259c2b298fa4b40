//! The board's lines about agents that wait for each other.

use super::sections::item;
use crate::model::error::Result;
use crate::rules::delivery::deadlocks;
use crate::rules::facts::some_of;
use crate::rules::{Context, claims};
use crate::store::Room;
use crate::wit::board::{Board, BoardItem, BoardItemKind};

pub fn add_to(board: &mut Board, cx: &Context, room: &dyn Room) -> Result<()> {
    for name in room.members()?.keys() {
        if let Some(warning) = deadlocks::warning_for(cx, room, name)? {
            let ring = item(BoardItemKind::Ring, room.name(), warning);
            let seq = room.waiting(name).reply_to;
            board.stuck.push(BoardItem { seq, agent_name: Some(name.clone()), ..ring });
        }
        let awaited = claims::waiting::awaited_by(cx, room, name)?;
        if !awaited.is_empty() {
            let held = Vec::from_iter(awaited.iter().map(|claim| format!("{}'s {}", claim.held_by, claim.key)));
            let wait = item(BoardItemKind::Wait, room.name(), format!("waits for {}", some_of(&held)));
            let waiting_for = claims::waiting::holders(&awaited);
            board.working.push(BoardItem { agent_name: Some(name.clone()), waiting_for, ..wait });
        }
    }
    Ok(())
}
