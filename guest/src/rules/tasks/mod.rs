//! A room's plan: adding, taking, updating and listing tasks. `transitions` has the state machine.

mod adding;
mod announcing;
mod briefing;
mod choosing;
mod editing;
mod hand_ins;
pub(super) mod holding;
mod listing;
mod needs;
pub(super) mod paths;
mod plans;
mod request;
mod taking;
mod transitions;
mod updating;

pub use adding::add_tasks;
pub(super) use holding::mark_stalled;
pub(super) use listing::of_agent;
pub use listing::{get_plan, list_tasks};
pub(super) use plans::{Plans, plan};
pub use taking::{poll_task, take_task};
pub(super) use taking::{take_and_show, take_unshown};
pub use updating::update_task;
