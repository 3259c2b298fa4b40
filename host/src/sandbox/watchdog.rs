//! Enforces the deadline of calls, with a thread that advances wasmtime's epoch. It sleeps while no call runs.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::Engine;

/// A call is interrupted after this many ticks. The first may come at once, so the others make up the whole deadline.
pub const DEADLINE_TICKS: u64 = 11;

pub struct Watchdog {
    /// How many calls are running now. The thread ends when this is dropped.
    running: Arc<AtomicUsize>,
    thread: Thread,
}

impl Watchdog {
    pub fn start(engine: Engine, deadline: Duration) -> io::Result<Self> {
        let running = Arc::new(AtomicUsize::new(0));
        let watched = Arc::downgrade(&running);
        let tick = move || {
            while let Some(running) = watched.upgrade().map(|running| running.load(Ordering::SeqCst)) {
                if running == 0 {
                    thread::park();
                }
                thread::sleep(deadline / (DEADLINE_TICKS as u32 - 1));
                engine.increment_epoch();
            }
        };
        let handle = thread::Builder::new().name("watchdog".into()).spawn(tick)?;
        Ok(Self { running, thread: handle.thread().clone() })
    }

    pub fn call_starts(&self) {
        self.running.fetch_add(1, Ordering::SeqCst);
        self.thread.unpark();
    }

    pub fn call_ends(&self) {
        self.running.fetch_sub(1, Ordering::SeqCst);
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.thread.unpark();
    }
}
