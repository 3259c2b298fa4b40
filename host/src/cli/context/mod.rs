//! What a command works with: its settings, its data directory, and the way to start this program again with both.

pub mod data_dir;
pub mod launch;
pub mod repository;
pub mod signals;

mod settings;

pub use settings::{Settings, open_sessions, refuse_unexpanded_variable};
