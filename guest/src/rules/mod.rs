//! The rules. Each public module implements the WIT interface of the same name, and the private ones are shared
//! helpers.

pub mod attachments;
pub mod board;
pub mod claims;
pub mod copying;
pub mod delivery;
pub mod digests;
pub mod erasing;
pub mod guard;
pub mod histories;
pub mod jobs;
pub mod landing;
pub mod live;
pub mod marks;
pub mod members;
pub mod messages;
pub mod pauses;
pub mod pins;
pub mod presence;
pub mod reports;
pub mod rooms;
pub mod search;
pub mod tasks;
pub mod threads;
pub mod timeline;
pub mod transfer;
pub mod turns;
pub mod upkeep;
pub mod verdicts;

mod agent_rows;
mod context;
mod current_job;
mod facts;
mod list_window;
mod live_runs;
mod lookup;
mod reply_limit;
mod trails;

pub use context::Context;
