//! `run`, with a script in a client's place. `tests/live` has the real clients.

#![cfg(unix)]

pub mod agent;

mod bounds;
mod troubles;
mod turns;
