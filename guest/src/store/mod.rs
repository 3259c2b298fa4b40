//! Where rooms are kept.

pub mod files;
