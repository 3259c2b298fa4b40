//! What rules and stores both start from: the settings, a clock and randomness.

use std::cell::Cell;

use super::settings::Settings;

pub trait System {
    /// Milliseconds since 1970.
    fn now_ms(&self) -> u64;
    /// Gives up the processor for about a millisecond.
    fn pause(&self);
    fn random(&self) -> u64;
}

pub struct Runtime {
    pub settings: Settings,
    system: Box<dyn System>,
    step_started_ms: Cell<Option<u64>>,
    call_number: Cell<u64>,
}

impl Runtime {
    pub fn new(system: Box<dyn System>, settings: Settings) -> Self {
        Self { settings, system, step_started_ms: Cell::new(None), call_number: Cell::new(0) }
    }

    pub fn now_ms(&self) -> u64 {
        self.system.now_ms()
    }

    pub fn pause(&self) {
        self.system.pause();
    }

    pub fn random(&self) -> u64 {
        self.system.random()
    }

    pub fn new_id(&self) -> String {
        let random = u128::from(self.random()) << 64 | u128::from(self.random());
        uuid::Builder::from_random_bytes(random.to_le_bytes()).into_uuid().to_string()
    }

    pub fn begin_call(&self) {
        self.step_started_ms.set(None);
        self.call_number.update(|number| number + 1);
    }

    /// Tells the present call from all earlier ones.
    pub fn call_number(&self) -> u64 {
        self.call_number.get()
    }

    /// Whether long work should stop for now and fail as busy. Ask after making some progress. The time is counted from
    /// the first question in a call, so that the work a call repeats to get back to where it stopped cannot use up the
    /// step.
    pub fn step_is_over(&self) -> bool {
        let Some(step_ms) = self.settings.step_ms else { return false };
        let now_ms = self.now_ms();
        let started_ms = self.step_started_ms.get().unwrap_or(now_ms);
        self.step_started_ms.set(Some(started_ms));
        now_ms.abs_diff(started_ms) >= step_ms
    }
}
