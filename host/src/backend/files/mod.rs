//! Beside a data directory.

pub mod tokens;
pub mod watch;
