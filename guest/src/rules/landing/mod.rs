//! The merge queue: what is checked next, who is blamed for a failure, and when a task has landed.
//!
//! What must outlast a kill is in the room: the tasks' states, their pledges and a halt. The search for the cause of a
//! failure is only in the host's `memory`, and begins again if that is lost.

mod changes;
mod choosing;
mod hindrances;
mod judging;
mod memory;
mod moves;
mod pulse;
mod showing;
mod stepping;

pub use hindrances::halt;
pub(super) use hindrances::summary_of;
pub use pulse::keep_queue;
pub(super) use pulse::{is_queue_alive, is_queue_moving};
pub use showing::get_queue;
pub(super) use showing::reason_for_return;
pub use stepping::{next_queue_step, open_queue};
