//! The database's clock, by which every machine tells the time, so that theirs need not agree.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use wasmtime_wasi::HostWallClock;

/// How many microseconds it is ahead of ours.
#[derive(Clone, Default)]
pub struct Clock(Arc<AtomicI64>);

pub fn own_us() -> i64 {
    jiff::Timestamp::now().as_microsecond()
}

impl Clock {
    /// The database told the time between `asked_us` and now. This moves no further than that proves it must.
    pub fn set(&self, asked_us: i64, told_us: i64) {
        self.0.store(self.0.load(Relaxed).min(told_us - asked_us).max(told_us - own_us()), Relaxed);
    }
}

impl HostWallClock for Clock {
    fn resolution(&self) -> Duration {
        Duration::from_micros(1)
    }

    fn now(&self) -> Duration {
        Duration::from_micros((own_us() + self.0.load(Relaxed)).try_into().unwrap_or(0))
    }
}
