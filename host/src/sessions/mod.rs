//! Which conversation has which agent name, and which messages its model has seen.

pub mod conversation;
pub mod evidence;
pub mod frame;
pub mod names;
pub mod notes;

pub use evidence::MAX_SHOWINGS;
pub use names::Given;
pub use notes::Notes;
