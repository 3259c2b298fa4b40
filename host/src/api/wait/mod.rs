//! Waiting for messages, tasks and claims. The guest decides what is available. The host only sleeps and asks again.

mod claims;
mod delivery;
mod messages;
mod tasks;

pub(crate) use claims::ClaimRequest;
pub(crate) use delivery::{Delivery, unsaved_position};
