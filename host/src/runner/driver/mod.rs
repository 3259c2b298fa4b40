//! A driver runs one turn of a client. Everything about how the client is started and understood stays behind it.

mod cli;
mod follow;
mod outcome;
mod process;
mod turn;
mod turn_log;
mod watchdog;

pub use cli::CliDriver;
pub use turn::{Driver, Outcome, ReportedUsage, TurnEvent, TurnRequest};
