//! The rules for a job of `team run`.

mod beginning;
mod briefing;
mod ending;
mod events;
mod memory;
mod polling;
mod troubles;

pub use beginning::begin_job;
pub use briefing::{end_planning, get_job};
pub use ending::{leave_job, no_job, summarize};
pub use polling::poll_job;
