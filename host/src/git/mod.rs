//! All use of git.

pub mod worktree;
