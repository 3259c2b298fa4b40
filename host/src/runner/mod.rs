//! Running one agent: its client is started for each turn, and costs nothing in between.
//!
//! A [`Runner`] is a plain value. It installs no signal handler, prints nothing, and does not use the process's
//! working directory, so that one process can hold several.

mod agent_dir;
mod driver;
mod erasing;
mod event;
mod job;
mod prompt;
mod start;
mod trigger;
mod turns;

pub use erasing::RunFiles;
pub use event::{Ending, Event, IdleReason, Topic, TurnSummary};
pub use job::Job;
pub use start::Runner;
