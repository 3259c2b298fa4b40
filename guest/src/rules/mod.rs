//! Each WIT interface is the module of the same name.

pub mod budget;
pub mod context;
pub mod delivery;
pub mod inbox;
pub mod members;
pub mod messages;
pub mod paging;
pub mod position;
pub mod presence;
pub mod rooms;
pub mod search;
pub mod teamwork;
pub mod transfer;
