//! The board's lists and their lines.

use crate::model::record::id_hash;
use crate::wit::board::{Board, BoardItem, BoardItemKind};

/// How many lines a list has for one room.
pub const MAX_ITEMS: usize = 200;

/// How much of a task's or a request's text a line shows.
pub const SHOWN_CHARS: usize = 100;

pub fn empty() -> Board {
    Board {
        needs_you: Vec::new(),
        needs_others: Vec::new(),
        stuck: Vec::new(),
        working: Vec::new(),
        ready: Vec::new(),
        done: Vec::new(),
        agents: Vec::new(),
        stopped: Vec::new(),
    }
}

/// Cuts the lists of one room's board to their limit.
pub fn cut(mut board: Board) -> Board {
    let Board { needs_you, needs_others, stuck, working, ready, done, agents, stopped } = &mut board;
    for items in [needs_you, needs_others, stuck, working, ready, done] {
        items.truncate(MAX_ITEMS);
    }
    agents.truncate(MAX_ITEMS);
    stopped.truncate(MAX_ITEMS);
    board
}

pub fn append(board: &mut Board, more: Board) {
    board.needs_you.extend(more.needs_you);
    board.needs_others.extend(more.needs_others);
    board.stuck.extend(more.stuck);
    board.working.extend(more.working);
    board.ready.extend(more.ready);
    board.done.extend(more.done);
    board.agents.extend(more.agents);
    board.stopped.extend(more.stopped);
}

/// Tells one occurrence from the next, so that each is announced once, and dismissing it hides no other.
pub fn key_of(item: &BoardItem) -> u64 {
    let BoardItem { room_name, id, seq, agent_name, text, attachment_seq, changed_at, .. } = item;
    id_hash(&format!("{:?}", (room_name, id, seq, agent_name, text, attachment_seq, changed_at)))
}

pub fn item(kind: BoardItemKind, room_name: &str, text: String) -> BoardItem {
    BoardItem {
        kind,
        room_name: room_name.into(),
        id: None,
        seq: None,
        agent_name: None,
        text,
        note: None,
        state: None,
        waiting_for: Vec::new(),
        attachment_seq: None,
        changed_at: None,
    }
}
