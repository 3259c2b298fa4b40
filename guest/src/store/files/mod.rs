//! Rooms as plain files.

pub mod checkup;
pub mod creation;
pub mod history;
pub mod index;
pub mod log;
pub mod lookup;
pub mod original;
pub mod room;
pub mod roster;
