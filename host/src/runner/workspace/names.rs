//! The names of the branches. Each has a fixed start, so git never takes one for an option.

use crate::runner::agent_dir::safe_name;

pub fn agent_branch(agent: &str) -> String {
    format!("agent/{}", safe_name(agent))
}

/// Of the characters in a room's name or a task's id, git minds only a dot, and only in some places. No id holds a
/// `%`, so an escaped one equals no other.
pub fn task_branch(room: &str, id: &str) -> String {
    let is_refused = id.starts_with('.') || id.ends_with('.') || id.ends_with(".lock") || id.contains("..");
    format!("task/{room}/{}", if is_refused { id.replace('.', "%2E") } else { id.into() })
}

pub fn team_branch(room: &str) -> String {
    format!("team/{room}")
}

/// Git cannot have a branch of one of these names beside ours.
pub fn rival_branches(room: &str) -> [String; 3] {
    ["agent".into(), "task".into(), format!("task/{room}")]
}
