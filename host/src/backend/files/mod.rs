//! Beside a data directory.

pub mod locks;
pub mod tokens;
pub mod watch;
