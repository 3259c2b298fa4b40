//! Data and pure functions.

pub mod addressing;
pub mod error;
pub mod member;
pub mod mentions;
pub mod metadata;
pub mod names;
pub mod record;
pub mod settings;
pub mod time;
pub mod validate;
