//! A driver runs one turn of a client. Everything about how the client is started and understood stays behind it.

mod acp;
mod cli;
mod follow;
mod http_bridge;
mod outcome;
mod process;
mod turn;
mod turn_log;
mod watchdog;

use anyhow::Result;
pub use turn::{Driver, Outcome, ReportedUsage, TurnEvent, TurnRequest};

use super::job::Job;
use crate::clients::RunClient;

/// Fails if the job's client cannot do what the job asks.
pub fn for_job(job: &Job) -> Result<Box<dyn Driver>> {
    Ok(match job.client {
        RunClient::Known(client) => Box::new(cli::CliDriver::new(client, job)?),
        RunClient::Acp => Box::new(acp::AcpDriver::new(job)?),
    })
}
