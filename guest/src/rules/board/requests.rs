//! The open requests that belong on the board: those for a person, and those for an agent that is not there.

use super::people::People;
use super::sections::{MAX_ITEMS, SHOWN_CHARS, item};
use crate::model::error::Result;
use crate::rules::facts::some_of;
use crate::rules::threads;
use crate::store::Room;
use crate::wit::board::{Board, BoardItem, BoardItemKind};

pub fn add_to(board: &mut Board, room: &dyn Room, people: &People) -> Result<()> {
    let requests = threads::requests(room)?.map(|request| request?.excerpt_if_open(room, None, MAX_ITEMS, SHOWN_CHARS));
    for request in requests.filter_map(Result::transpose).take(2 * MAX_ITEMS) {
        let request = request?;
        let awaited = request.waiting_for.unwrap_or_default();
        let away = Vec::from_iter(awaited.iter().filter(|name| people.is_away(name)));
        let (list, remark) = if awaited.iter().any(|name| people.is_person(name)) {
            (&mut board.needs_you, "Asks".into())
        } else if awaited.is_empty() && !people.is_person(&request.agent_name) {
            (&mut board.needs_you, "Asks anyone".into())
        } else if !away.is_empty() {
            (&mut board.stuck, format!("Awaits {} (offline)", some_of(&away)))
        } else {
            continue;
        };
        list.push(BoardItem {
            seq: Some(request.seq),
            agent_name: Some(request.agent_name),
            waiting_for: awaited,
            ..item(BoardItemKind::Request, room.name(), format!("{remark}: {}", request.message))
        });
    }
    Ok(())
}
