//! The names of the branches. Each has a fixed start, so git never takes one for an option.
//!
//! Git keeps a branch as a file, so each part of its name must be one that a file can have.

use percent_encoding::percent_decode_str;

use crate::platform::usable_file_name;

/// `worktree` is the name of the agent's worktree.
pub fn agent_branch(worktree: &str) -> String {
    format!("agent/{worktree}")
}

pub fn task_branch(room: &str, id: &str) -> String {
    format!("{}/{}", task_folder(room), escape_id(id))
}

fn task_folder(room: &str) -> String {
    format!("task/{}", usable_file_name(room))
}

/// Of the characters in a room's name or a task's id, git minds only a dot, and only in some places. No id holds a
/// `%`, so an escaped one equals no other.
pub(super) fn escape_id(id: &str) -> String {
    let is_refused = id.starts_with('.') || id.ends_with('.') || id.ends_with(".lock") || id.contains("..");
    if is_refused { usable_file_name(&id.replace('.', "%2E")) } else { usable_file_name(id) }
}

pub(super) fn unescape_id(escaped: &str) -> String {
    percent_decode_str(escaped).decode_utf8_lossy().into()
}

/// No agent's worktree has this name, because a dot in an agent's name is escaped.
pub fn queue_worktree(room: &str) -> String {
    format!("queue.{room}")
}

pub(super) fn is_queue_worktree(name: &str) -> bool {
    name.starts_with(&queue_worktree(""))
}

pub fn team_branch(room: &str) -> String {
    format!("team/{}", usable_file_name(room))
}

/// Git cannot have a branch of one of these names beside ours.
pub fn rival_branches(room: &str) -> [String; 3] {
    ["agent".into(), "task".into(), task_folder(room)]
}
