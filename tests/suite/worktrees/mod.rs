//! `run --worktree`, on real repositories, with a script in a client's place.

#![cfg(unix)]

mod committing;
mod furnishing;
mod mending;
mod needs;
mod project;
mod tasks;
