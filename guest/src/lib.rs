//! Every rule of agent-rooms. Each WIT interface is the module of the same name.
//!
//! The rules reach the world only through [`disk::Disk`], so they also run natively, in tests.

pub mod delivery;
pub mod disk;
pub mod members;
pub mod messages;
pub mod rooms;
pub mod search;
pub mod teamwork;
pub mod transfer;

mod addressing;
mod budget;
mod checkup;
mod context;
mod creation;
mod error;
mod history;
mod inbox;
mod index;
mod lookup;
mod mentions;
mod metadata;
mod names;
mod original;
mod paging;
mod position;
mod presence;
mod record;
mod room;
mod roster;
mod settings;
mod store;
mod time;
mod validate;

#[cfg(target_arch = "wasm32")]
mod component;
#[cfg(target_arch = "wasm32")]
mod wasi;

pub use bindings::exports::agent_rooms::messaging as wit;
pub use context::Context;
pub use settings::Settings;
pub use wit::types;

mod bindings {
    wit_bindgen::generate!({ path: "../wit", additional_derives: [PartialEq, serde::Serialize] });
}
