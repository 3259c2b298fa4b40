//! What is particular to each coding agent's client, and the editing of its settings files.
//!
//! Nothing here knows about rooms. A client is described in one module of `vendors/`.

pub mod config;
pub mod headless;
pub mod output;
pub mod transcript;

mod client;
mod event;
mod hooks;
mod launch;
mod profile;
mod vendors;

pub use client::Client;
pub use event::{HookEvent, HookPoint};
pub use hooks::{Terminal, WATCH_TIMEOUT, WakeMethod};
pub use launch::{Launch, SERVER_NAME};
pub use vendors::{by_mcp_name, is_daemon};
