//! Working with coding agents' clients: which agent a session is, and whether its model has seen a message.

pub mod connection;
pub mod hook;
pub mod run;
pub mod setup;
pub mod vendors;

mod conversation;
mod evidence;
mod names;
mod notes;

pub use evidence::MAX_SHOWINGS;
pub use names::Given;
pub use notes::Notes;
pub use vendors::Client;
