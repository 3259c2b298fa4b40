//! Running one agent: its client is started for each turn, and costs nothing in between.
//!
//! A [`Runner`] is a plain value. It installs no signal handler, prints nothing, and does not use the process's
//! working directory, so that one process can hold several.

mod agent_dir;
pub mod amounts;
mod attempt;
mod attendance;
mod conversation;
mod driver;
mod erasing;
mod event;
mod interruption;
mod job;
pub mod journal;
mod prompt;
mod retries;
mod start;
mod store;
mod trigger;
mod turns;
mod workspace;

pub use attendance::Addition;
pub use erasing::RunFiles;
pub use event::{Ending, Event, Topic, TurnResult, TurnSummary};
pub use job::{Check, Job, Terms};
pub use start::Runner;
