//! The names of the branches. Each has a fixed start, so git never takes one for an option.

/// `worktree` is the name of the agent's worktree.
pub fn agent_branch(worktree: &str) -> String {
    format!("agent/{worktree}")
}

pub fn task_branch(room: &str, id: &str) -> String {
    format!("task/{room}/{}", escape_id(id))
}

/// Of the characters in a room's name or a task's id, git minds only a dot, and only in some places. No id holds a
/// `%`, so an escaped one equals no other.
pub(super) fn escape_id(id: &str) -> String {
    let is_refused = id.starts_with('.') || id.ends_with('.') || id.ends_with(".lock") || id.contains("..");
    if is_refused { id.replace('.', "%2E") } else { id.into() }
}

pub(super) fn unescape_id(escaped: &str) -> String {
    escaped.replace("%2E", ".")
}

/// No agent's worktree has this name, because a dot in an agent's name is escaped.
pub fn queue_worktree(room: &str) -> String {
    format!("queue.{room}")
}

pub(super) fn is_queue_worktree(name: &str) -> bool {
    name.starts_with(&queue_worktree(""))
}

pub fn team_branch(room: &str) -> String {
    format!("team/{room}")
}

/// Git cannot have a branch of one of these names beside ours.
pub fn rival_branches(room: &str) -> [String; 3] {
    ["agent".into(), "task".into(), format!("task/{room}")]
}
