//! Data and pure functions.

pub mod addressing;
pub mod budget;
pub mod error;
pub mod facts;
pub mod grams;
pub mod job;
pub mod json;
pub mod keys;
pub mod member;
pub mod mentions;
pub mod metadata;
pub mod names;
pub mod position;
pub mod presence;
pub mod record;
pub mod releases;
pub mod run;
pub mod runtime;
pub mod settings;
pub mod sought;
pub mod spans;
pub mod task;
pub mod time;
pub mod usage;
pub mod validate;
pub mod words;
