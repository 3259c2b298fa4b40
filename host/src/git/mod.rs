//! All use of git. Nothing here knows about rooms.

mod checkout;
mod command;
mod worktree;

pub use checkout::Checkout;
pub use worktree::{Worktree, ensure_worktree};
