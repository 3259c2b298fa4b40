//! A whole team in one process: a runner for each agent of the team's file, and the merge queue.
//!
//! What a job is and when it has ended is for the component to say. Like a runner, a [`Team`] prints nothing and
//! installs no signal handler.

pub mod audit;
pub mod file;
pub mod init;
pub mod preflight;

mod crew;
mod event;
mod follower;
mod live_file;
mod notify;
mod supervisor;

pub use crew::Surroundings;
pub use event::{Event, EventSink};
pub use notify::Notifier;
pub use supervisor::{Request, Team};
