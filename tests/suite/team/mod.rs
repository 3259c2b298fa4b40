//! `team`, with scripts in the clients' places and real git.

pub mod kit;

mod bad_input;
mod clean;
mod file;
mod init;
pub mod overview;
mod report;
mod restarts;
mod running;
mod stopping;
mod terms;
