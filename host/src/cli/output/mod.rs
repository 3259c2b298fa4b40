//! What commands print. Users' text goes through `escape` first, so that it cannot control the terminal.

pub mod escape;
pub mod journal;
pub mod message;
pub mod report;
pub mod running;
pub mod team;
pub mod usage;

mod format;
mod markdown;
mod table;
mod terminal;
mod time;

pub use format::Format;
pub use table::table;
pub use terminal::{clear_progress, print, print_json, show_progress, warn, warn_if_any};
pub use time::local_time;
