//! Runs a component with access to its store, a clock and randomness, and to nothing else.

pub mod code;

mod config;
mod instance;
mod state;
mod storage;
mod watchdog;

use std::sync::Arc;

pub use code::Code;
use instance::{Instance, InstanceFactory};
pub use state::State;
pub use storage::GuestStorage;
use tokio::sync::{Mutex, MutexGuard, Semaphore, SemaphorePermit};
use wasmtime::Trap;

use crate::{Error, Options, Result};

/// A pool of instances of one component. An instance serves one call at a time.
pub struct Sandbox {
    factory: Arc<InstanceFactory>,
    /// The environment variables of every instance.
    variables: Vec<(&'static str, String)>,
    /// The instance that a call gets if it is free. It is `None` before the first call and after a trap.
    primary: Mutex<Option<Box<Instance>>>,
    /// Idle instances for calls that find the primary one busy. The last was used most recently, and so has the most
    /// useful caches.
    #[allow(clippy::vec_box, reason = "instances are handed out in their boxes")]
    spares: std::sync::Mutex<Vec<Box<Instance>>>,
    /// Limits how many spare instances are in use at once.
    spare_permits: Semaphore,
}

impl Sandbox {
    pub fn new(storage: Box<dyn GuestStorage>, options: &Options) -> Result<Self> {
        let works_in_steps = storage.max_instances() == 1;
        let factory = InstanceFactory::new(storage, options)?;
        Ok(Self::from_factory(factory.into(), options.guest_variables(works_in_steps)))
    }

    fn from_factory(factory: Arc<InstanceFactory>, variables: Vec<(&'static str, String)>) -> Self {
        let spare_permits = Semaphore::new(factory.storage.max_instances() - 1);
        Self { factory, variables, primary: Mutex::default(), spares: Default::default(), spare_permits }
    }

    /// A separate pool for the same component and store, whose instances have one more environment variable.
    pub fn with(&self, name: &'static str, value: String) -> Self {
        let mut variables = self.variables.clone();
        variables.push((name, value));
        Self::from_factory(self.factory.clone(), variables)
    }

    /// Takes an instance out of the pool for one call, serving callers in the order in which they came. Only
    /// [`Lease::finish`] puts it back, so an instance that traps or is abandoned in mid-call is never used again.
    ///
    /// A call that depends on what earlier calls left in the instance's memory passes `needs_primary`.
    pub async fn enter(&self, needs_primary: bool) -> Result<(Lease<'_>, Box<Instance>)> {
        let may_use_spare = !needs_primary && self.factory.storage.max_instances() > 1;
        let mut slot = match self.primary.try_lock() {
            Ok(primary) => Slot::Primary(primary),
            Err(_) if may_use_spare => {
                Slot::Spare { _permit: self.spare_permits.acquire().await.map_err(Error::internal)? }
            }
            Err(_) => Slot::Primary(self.primary.lock().await),
        };
        let idle = match &mut slot {
            Slot::Primary(primary) => primary.take(),
            Slot::Spare { .. } => self.spares.lock().expect("nothing panics under this lock").pop(),
        };
        let instance = self.factory.reuse_or_create(idle, &self.variables).await?;
        self.factory.watchdog.call_starts();
        Ok((Lease { sandbox: self, slot }, instance))
    }
}

/// Where an instance goes back to after its call.
enum Slot<'a> {
    Primary(MutexGuard<'a, Option<Box<Instance>>>),
    Spare { _permit: SemaphorePermit<'a> },
}

/// The exclusive use of an instance, for one call.
pub struct Lease<'a> {
    sandbox: &'a Sandbox,
    slot: Slot<'a>,
}

impl Lease<'_> {
    /// Puts the instance back in the pool, unless the call trapped.
    pub fn finish<T>(mut self, instance: Box<Instance>, outcome: wasmtime::Result<T>) -> Result<T> {
        let value = outcome?;
        match &mut self.slot {
            Slot::Primary(primary) => **primary = Some(instance),
            Slot::Spare { .. } => self.sandbox.spares.lock().expect("nothing panics under this lock").push(instance),
        }
        Ok(value)
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.sandbox.factory.watchdog.call_ends();
    }
}

impl From<wasmtime::Error> for Error {
    fn from(error: wasmtime::Error) -> Self {
        let cause = match error.downcast_ref() {
            Some(Trap::Interrupt) => "the call passed its deadline".into(),
            _ => error.root_cause().to_string(),
        };
        Self::internal(format!(
            "the component was stopped: {cause}. A write may have taken effect, so check before repeating it. The next call gets a fresh component."
        ))
    }
}
