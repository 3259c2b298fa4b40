//! The clock behind the call deadline. It stands still while no call runs.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::Engine;

/// A call ends after this many ticks, of which the first may be short.
pub const DEADLINE_TICKS: u64 = 11;

pub struct Watchdog {
    running: Arc<AtomicBool>,
    thread: Thread,
}

impl Watchdog {
    pub fn start(engine: Engine, deadline: Duration) -> io::Result<Self> {
        let running = Arc::new(AtomicBool::new(false));
        let watched = Arc::downgrade(&running);
        let tick = move || {
            while let Some(running) = watched.upgrade().map(|running| running.load(Ordering::SeqCst)) {
                if !running {
                    thread::park();
                }
                thread::sleep(deadline / (DEADLINE_TICKS as u32 - 1));
                engine.increment_epoch();
            }
        };
        Ok(Self { running, thread: thread::Builder::new().name("watchdog".into()).spawn(tick)?.thread().clone() })
    }

    pub fn call_starts(&self) {
        self.running.store(true, Ordering::SeqCst);
        self.thread.unpark();
    }

    pub fn call_ends(&self) {
        self.running.store(false, Ordering::SeqCst);
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.call_ends();
        self.thread.unpark();
    }
}
