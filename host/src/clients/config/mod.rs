//! Editing a client's settings files.

pub mod json;
pub mod toml;
