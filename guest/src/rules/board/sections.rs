//! The board's lists and their lines.

use crate::wit::board::{Board, BoardItem, BoardItemKind};

/// How many lines a list has for one room.
pub const MAX_ITEMS: usize = 200;

/// How much of a task's or a request's text a line shows.
pub const SHOWN_CHARS: usize = 100;

pub fn empty() -> Board {
    Board {
        needs_you: Vec::new(),
        stuck: Vec::new(),
        working: Vec::new(),
        ready: Vec::new(),
        done: Vec::new(),
        agents: Vec::new(),
        stopped: Vec::new(),
    }
}

pub fn item(kind: BoardItemKind, room_name: &str, text: String) -> BoardItem {
    BoardItem {
        kind,
        room_name: room_name.into(),
        id: None,
        seq: None,
        agent_name: None,
        text,
        state: None,
        waiting_for: Vec::new(),
        attachment_seq: None,
        changed_at: None,
    }
}
