//! What is particular to each coding agent's client, and the editing of its settings files.
//!
//! Nothing here knows about rooms. A client is described in one module of `vendors/`.

#[cfg(feature = "cli")]
pub mod acp;
pub mod allow;
pub mod config;
pub mod headless;
pub mod output;
pub mod transcript;

mod arguments;
mod client;
mod custom_agents;
mod event;
mod hooks;
mod launch;
mod profile;
mod quoting;
mod shell;
mod user_settings;
mod vendors;

pub use arguments::Arguments;
pub use client::{Client, RunClient};
pub use event::{HookEvent, HookPoint};
pub use hooks::{Terminal, WATCH_TIMEOUT, WakeMethod};
pub use launch::{Launch, SERVER_NAME};
pub use vendors::{Narrowing, by_mcp_name, headless_clients, is_daemon, run_client_parser, run_clients};
