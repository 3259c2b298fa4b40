//! The database's clock. All machines tell the time by it, so their own clocks need not agree.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use wasmtime_wasi::HostWallClock;

/// Holds how many microseconds the database's clock is ahead of this machine's.
#[derive(Clone, Default)]
pub struct Clock(Arc<AtomicI64>);

/// This machine's time, in microseconds since 1970.
pub fn local_us() -> i64 {
    jiff::Timestamp::now().as_microsecond()
}

impl Clock {
    /// The database's time as far as it is known here, in microseconds since 1970.
    pub fn now_us(&self) -> i64 {
        local_us() + self.0.load(Relaxed)
    }

    /// Takes in that the database's clock showed `database_us` at some point between the local time `asked_us` and
    /// now. The offset changes only as far as that proves it wrong, so that network delays do not make the time jitter.
    pub fn adjust(&self, asked_us: i64, database_us: i64) {
        let largest_possible = database_us - asked_us;
        let smallest_possible = database_us - local_us();
        let offset = self.0.load(Relaxed).min(largest_possible).max(smallest_possible);
        self.0.store(offset, Relaxed);
    }
}

impl HostWallClock for Clock {
    fn resolution(&self) -> Duration {
        Duration::from_micros(1)
    }

    fn now(&self) -> Duration {
        Duration::from_micros(self.now_us().try_into().unwrap_or(0))
    }
}
