//! Each WIT interface is the public module of the same name.

pub mod attachments;
pub mod board;
pub mod claims;
pub mod copying;
pub mod delivery;
pub mod digests;
pub mod erasing;
pub mod guard;
pub mod members;
pub mod messages;
pub mod pauses;
pub mod pins;
pub mod presence;
pub mod rooms;
pub mod search;
pub mod tasks;
pub mod threads;
pub mod transfer;
pub mod turns;
pub mod upkeep;
pub mod verdicts;

mod budget;
mod context;
mod facts;
mod list_window;
mod lookup;

pub use context::Context;
