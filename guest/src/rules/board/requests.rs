//! The open requests that belong on the board: those for a person, and those for an agent that is not there.

use super::people::People;
use super::sections::{MAX_ITEMS, SHOWN_CHARS, item};
use crate::model::error::Result;
use crate::rules::facts::some_of;
use crate::rules::threads;
use crate::store::{Room, Tag};
use crate::types::Excerpt;
use crate::wit::board::{Board, BoardItem, BoardItemKind};

/// Beyond this many open requests, only those that address the viewer are looked at.
const MAX_OF_ANYONE: usize = 2 * MAX_ITEMS;

pub fn add_to(board: &mut Board, room: &dyn Room, people: &People) -> Result<()> {
    let mut open_count = 0;
    for request in threads::requests(room)? {
        let request = request?;
        if open_count >= MAX_OF_ANYONE {
            let Some(viewer) = people.viewer().filter(|_| board.needs_you.len() < MAX_ITEMS) else { break };
            if !room.has(&request.row, Tag::For(viewer))? {
                continue;
            }
        }
        if let Some(open) = request.excerpt_if_open(room, None, MAX_ITEMS, SHOWN_CHARS)? {
            open_count += 1;
            add(board, room, people, open);
        }
    }
    Ok(())
}

fn add(board: &mut Board, room: &dyn Room, people: &People, request: Excerpt) {
    let awaited = request.waiting_for.unwrap_or_default();
    let persons = Vec::from_iter(awaited.iter().filter(|name| people.is_person(name)));
    let away = Vec::from_iter(awaited.iter().filter(|name| people.is_away(name)));
    let (list, remark) = if awaited.iter().any(|name| people.is_viewer(name)) {
        (&mut board.needs_you, "Asks".into())
    } else if !persons.is_empty() {
        (&mut board.needs_others, format!("Asks {}", some_of(&persons)))
    } else if awaited.is_empty() && !people.is_person(&request.agent_name) {
        (&mut board.needs_you, "Asks anyone".into())
    } else if !away.is_empty() {
        (&mut board.stuck, format!("Awaits {} (offline)", some_of(&away)))
    } else {
        return;
    };
    list.push(BoardItem {
        seq: Some(request.seq),
        agent_name: Some(request.agent_name),
        waiting_for: awaited,
        attachment_seq: request.attachment.map(|_| request.seq),
        changed_at: Some(request.timestamp),
        ..item(BoardItemKind::Request, room.name(), format!("{remark}: {}", request.message))
    });
}
