//! `hook`: what a client runs at each point of a session, which brings an agent its messages without its asking.

mod access;
mod answering;
mod claimable;
mod guard;
mod hook;
mod questions;
mod recipient;
mod respond;
mod session;
mod watch;

pub use answering::answer_during;
pub use hook::Hook;
