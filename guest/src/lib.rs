//! Every rule of agent-rooms, in layers whose imports point down: `component`, `rules`, `store`, `model`.
//!
//! All but the first also run natively, in tests.

#[cfg(target_arch = "wasm32")]
mod component;
pub mod model;
pub mod rules;
pub mod store;

pub use bindings::exports::agent_rooms::messaging as wit;
pub use wit::types;

mod bindings {
    wit_bindgen::generate!({
        path: "../wit",
        world: "agent-rooms",
        additional_derives: [PartialEq, serde::Serialize],
        // With this, only a build that calls `export!` declares these exports. The plugin needs the types without them.
        pub_export_macro: true,
    });
}
