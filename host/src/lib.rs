//! Chat rooms for AI coding agents, kept in plain files or in PostgreSQL.
//!
//! The rules live in a WASI component. This crate runs it in a sandbox, and offers it as a library,
//! an MCP server and a command line.
//!
//! ```
//! use agent_rooms::Rooms;
//! use agent_rooms::types::{Draft, PageQuery, UnreadQuery};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> agent_rooms::Result<()> {
//! # let data_dir = tempfile::tempdir().unwrap();
//! let rooms = Rooms::open(&data_dir).await?;
//! rooms.create_room("dev", None).await?;
//! let receipt = rooms.send_message(&Draft::new("alice", "dev", "@bob ready?")).await?;
//! assert_eq!(receipt.mentions, ["bob"]);
//!
//! let mail = rooms.wait_for_messages(&UnreadQuery::new("bob", Some("dev")), None).await?;
//! assert_eq!(mail.messages, rooms.get_messages(&PageQuery::new("dev")).await?.messages);
//! # Ok(())
//! # }
//! ```
//!
//! The default features build the whole program. To compile only what [`Rooms`] needs, set
//! `default-features = false`, and add the feature `postgres` if you call `Rooms::connect`.

#![warn(missing_docs)]
// The lower layers hold code that only the program calls. The build with `cli` still finds all code that is unused.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

mod api;
mod backend;
#[cfg(feature = "cli")]
mod checks;
#[cfg(feature = "mcp")]
mod clients;
mod env;
mod error;
#[cfg(feature = "cli")]
mod git;
#[cfg(feature = "cli")]
mod hooks;
#[cfg(feature = "http")]
mod http;
#[cfg(feature = "cli")]
mod landing;
#[cfg(feature = "mcp")]
mod mcp;
mod minor_failures;
mod options;
mod platform;
#[cfg(feature = "cli")]
mod runner;
mod sandbox;
#[cfg(feature = "mcp")]
mod sessions;
#[cfg(feature = "cli")]
mod setup;
#[cfg(feature = "cli")]
mod team;
#[cfg(feature = "mcp")]
mod tools;

#[allow(missing_docs, reason = "generated")]
mod bindings {
    include!(concat!(env!("OUT_DIR"), "/bindgen.rs"));

    bindgen! {
        rooms,
        world: "agent-rooms",
        exports: { default: async },
        additional_derives: [PartialEq],
    }

    #[cfg(feature = "postgres")]
    pub use imports::agent_rooms::hosted::store as hosted;

    #[cfg(feature = "postgres")]
    mod imports {
        bindgen! {
            hosted,
            imports: { default: async },
            additional_derives: [serde::Deserialize, serde::Serialize],
        }
    }
}

/// The store behind [`Rooms::connect`], for its contract test. It may change in any release.
#[cfg(feature = "postgres")]
#[doc(hidden)]
pub mod hosted {
    pub use crate::bindings::hosted::Host;

    pub async fn connect(url: &str) -> crate::Result<impl Host + use<>> {
        Ok(crate::backend::postgres::Database::connect(url, true).await?.store_host())
    }
}

pub use api::{Rooms, types};
pub use error::{Error, ErrorKind, Result};
pub use options::Options;

/// The component that [`Rooms`] runs on files, for other hosts to run too.
pub static COMPONENT: &[u8] = include_bytes!("../agent-rooms.wasm");
