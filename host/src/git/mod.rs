//! All use of git. Nothing here knows about rooms.
//!
//! The `git` program does the work, so that the user's hooks, filters and signing apply. Version 2.34 is enough.

mod advancing;
mod branches;
mod checkout;
mod command;
mod drafts;
mod environment;
mod files;
mod hand_ins;
mod history;
pub mod names;
mod own_checkout;
mod repository;
mod revisions;
mod space;
mod worktree;

pub use branches::{Branch, Position};
pub use checkout::Checkout;
pub use hand_ins::{Foreign, ForeignCommits};
pub use repository::Repository;
pub use revisions::{commit_named, current_branch};
pub use worktree::{Committed, Hold, Merged, Source, Status, Worktree};
