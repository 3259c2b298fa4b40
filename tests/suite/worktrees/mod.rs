//! `run --worktree`, on real repositories, with a script in a client's place.

pub mod project;

mod committing;
mod furnishing;
mod interrupting;
mod kills;
mod mending;
mod needs;
mod odd_files;
mod tasks;
