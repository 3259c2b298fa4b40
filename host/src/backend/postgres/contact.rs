//! Notices when this process has been cut off from the database, as by a failure of the network or a laptop's sleep.
//!
//! Other agents may have been cut off with it, and come back a moment later. The component forgives silence from before
//! the database came up, so the end of an outage is reported to it as that time.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use super::clock::local_us;
use crate::env::NamedDuration;

/// Three heartbeats. A shorter gap is far from costing anyone a task, and to count it would put off the freeing of dead
/// agents' tasks for as long as a network is shaky.
const SHORTEST_OUTAGE: NamedDuration = NamedDuration::new("database-outage", Duration::from_secs(15));

/// Tells all other processes that an outage of `$1` milliseconds has ended. If some agent was heard from during its
/// later half, it was ours alone, or another process has told them already.
pub const ANNOUNCE_OUTAGE: &str = "update agent_rooms.life set since = now() where not exists \
     (select from agent_rooms.signs where room = 0 and b > date_part('epoch', now()) * 1e3 - $1 / 2)";

#[derive(Default)]
pub struct Contact(Mutex<History>);

/// Times are by the wall clock, because the monotonic one stands still while a machine sleeps.
#[derive(Default)]
struct History {
    last_answer_us: Option<i64>,
    has_failed_since: bool,
    /// A process that sends heartbeats is never silent by choice, so any long gap is an outage.
    sends_heartbeats: bool,
    last_outage_end_us: Option<i64>,
}

impl Contact {
    fn history(&self) -> MutexGuard<'_, History> {
        self.0.lock().expect("nothing panics under this lock")
    }

    pub fn note_failure(&self) {
        self.history().has_failed_since = true;
    }

    /// An answer ends the outage, if there was one.
    pub fn note_answer(&self) {
        let was_cut_off = self.outage_ms().is_some();
        let mut history = self.history();
        history.last_answer_us = Some(local_us());
        history.has_failed_since = false;
        if was_cut_off {
            history.last_outage_end_us = history.last_answer_us;
        }
    }

    pub fn set_sends_heartbeats(&self, sends_heartbeats: bool) {
        self.history().sends_heartbeats = sends_heartbeats;
    }

    /// How long the present outage has lasted, if there is one.
    pub fn outage_ms(&self) -> Option<i64> {
        let history = self.history();
        let gap_ms = (local_us() - history.last_answer_us?) / 1000;
        let is_involuntary = history.has_failed_since || history.sends_heartbeats;
        let is_long = gap_ms >= SHORTEST_OUTAGE.get().as_millis() as i64;
        (is_involuntary && is_long).then_some(gap_ms)
    }

    /// How long ago the last outage ended, if there has been one.
    pub fn back_for_us(&self) -> Option<i64> {
        Some(local_us() - self.history().last_outage_end_us?)
    }
}
