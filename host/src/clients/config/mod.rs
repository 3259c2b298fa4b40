//! Adding our server and hooks to the text of a client's settings, and removing them. All else in the text is kept.

mod edit;
mod json;
mod line_ends;
mod plugin;
mod remote;
mod strict;
mod toml;

pub use edit::{add_ours, check, registered_launch, remove_ours};
pub use json::to_value;
