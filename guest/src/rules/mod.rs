//! Each WIT interface is the module of the same name.

pub mod delivery;
pub mod members;
pub mod messages;
pub mod oversight;
pub mod rooms;
pub mod search;
pub mod tasks;
pub mod teamwork;
pub mod transfer;

mod budget;
mod context;
mod facts;
mod lookup;
mod presence;

pub use context::Context;
