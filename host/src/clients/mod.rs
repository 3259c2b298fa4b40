//! What is particular to each coding agent's client, and the editing of its settings files.

pub mod config;
pub mod event;
pub mod headless;
pub mod vendors;

pub use vendors::Client;
