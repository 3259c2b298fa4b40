//! What a team reports while it works.

use std::sync::Arc;

use crate::types::{JobEvent, JobSummary};
use crate::{landing, runner};

pub type EventSink = Arc<dyn Fn(Event) + Send + Sync>;

pub enum Event {
    /// Whole sentences about the team or its job.
    Notice(String),
    /// Something in the room has come to need a person.
    NeedsPerson(String),
    Queue(landing::Event),
    Job(JobEvent),
    Agent {
        name: String,
        event: runner::Event,
    },
    AgentEnded {
        name: String,
        ending: anyhow::Result<runner::Ending>,
    },
    /// Nothing can move, and the team stays for more work.
    Resting(JobSummary),
}
