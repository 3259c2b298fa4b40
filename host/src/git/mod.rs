//! All use of git. Nothing here knows about rooms.

mod checkout;
mod command;
mod worktree;

pub use checkout::{Checkout, shared_dir_around};
pub use worktree::{Worktree, ensure_worktree};
