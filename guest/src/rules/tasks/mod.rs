//! A room's plan: adding, taking, updating and listing tasks. `transitions` has the state machine.

mod adding;
mod announcing;
mod briefing;
mod choosing;
pub(super) mod commits;
mod editing;
mod hand_ins;
pub(super) mod holding;
pub(super) mod in_jobs;
mod intents;
mod listing;
mod needs;
pub(super) mod obstacles;
pub(super) mod paths;
mod plans;
mod reading;
pub(super) mod request;
mod taking;
pub(super) mod transitions;
mod updating;
pub(super) mod usage;

pub use adding::add_tasks;
pub(super) use announcing::quote;
pub(super) use briefing::mark_shown_lines_read;
pub(super) use holding::mark_stalled;
pub(super) use intents::complete_intent;
pub(super) use listing::{describe_with_usage, of_agent};
pub use listing::{get_plan, list_tasks};
pub(super) use needs::MAX_ID_CHARS;
pub(super) use plans::{Plans, find, outline, plan};
pub(super) use request::MAX_TEXT_CHARS;
pub(super) use taking::{Found, take_for_run};
pub use taking::{poll_task, take_task};
pub(super) use updating::apply_request;
pub use updating::update_task;
