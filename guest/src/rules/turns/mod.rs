//! The rules for an agent that `run` has started.

pub(super) mod budgets;
mod deciding;
mod finishing;
mod interrupting;
mod memory;
pub(super) mod movement;
mod recording;
mod runs;
mod stopping;

pub use deciding::next_turn;
pub use interrupting::{check_turn, needs_retry};
pub use recording::{record_turn, set_activity};
pub use runs::{end_run, hand_in, keep_running, start_run};
pub use stopping::stop_run;
