//! Every rule of agent-rooms. Each WIT interface is the module of the same name.
//!
//! The rules reach the world only through [`disk::Disk`], so they also run natively, in tests.

#[cfg(target_arch = "wasm32")]
mod component;
mod model;
mod rules;
mod store;

pub use bindings::exports::agent_rooms::messaging as wit;
pub use model::settings::Settings;
pub use rules::context::Context;
pub use rules::{delivery, members, messages, rooms, search, teamwork, transfer};
pub use store::files::log::disk;
pub use wit::types;

mod bindings {
    wit_bindgen::generate!({ path: "../wit", additional_derives: [PartialEq, serde::Serialize] });
}
