//! `hook`: what a client runs at each point of a session, which brings an agent its messages without its asking.

mod claimable;
mod guard;
mod hook;
mod recipient;
mod respond;
mod session;
mod watch;

pub use hook::Hook;
