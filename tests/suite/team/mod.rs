//! `team`, with scripts in the clients' places and real git.

#![cfg(unix)]

pub mod kit;

mod restarts;
mod running;
mod terms;
