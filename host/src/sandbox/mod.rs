//! Runs a component with its store, a clock and randomness, and nothing else.

pub mod code;

mod config;
mod instance;
mod watchdog;

use std::any::Any;
use std::sync::Arc;

pub use code::Code;
pub use instance::State;
use instance::{Instance, Maker};
use tokio::sync::{Mutex, MutexGuard, Semaphore, SemaphorePermit};
use wasmtime::Trap;
use wasmtime::component::Linker;
use wasmtime_wasi::WasiCtxBuilder;

use crate::platform::FileId;
use crate::{Error, Options, Result};

/// The store that a component runs on.
pub trait Ground: Send + Sync {
    fn code(&self) -> &'static Code;

    /// How many calls may run at once. A lone instance does long work in steps, to let other calls through.
    fn instances(&self) -> usize {
        1
    }

    /// An instance is of no more use once this changes.
    fn identity(&self) -> Result<Option<FileId>> {
        Ok(None)
    }

    /// Adds the imports beyond WASI.
    fn link(&self, _: &mut Linker<State>) -> wasmtime::Result<()> {
        Ok(())
    }

    /// Gives an instance what it may use. The result is what [`State::import`] hands to those imports.
    fn furnish(&self, wasi: &mut WasiCtxBuilder) -> Result<Box<dyn Any + Send>>;
}

pub struct Sandbox {
    maker: Arc<Maker>,
    settings: Vec<(&'static str, String)>,
    first: Mutex<Option<Box<Instance>>>,
    /// The last one was used last, and so remembers the most.
    spares: std::sync::Mutex<Vec<Option<Box<Instance>>>>,
    spare_places: Semaphore,
}

impl Sandbox {
    pub fn new(ground: Box<dyn Ground>, options: &Options) -> Result<Self> {
        let settings = options.guest_settings(ground.instances() == 1);
        Ok(Self::of(Maker::new(ground, options)?.into(), settings))
    }

    fn of(maker: Arc<Maker>, settings: Vec<(&'static str, String)>) -> Self {
        let spare_places = Semaphore::new(maker.ground.instances() - 1);
        Self { maker, settings, first: Mutex::default(), spares: Default::default(), spare_places }
    }

    /// Other instances of the same component on the same store, with one more setting.
    pub fn with(&self, name: &'static str, value: String) -> Self {
        Self::of(self.maker.clone(), self.settings.iter().cloned().chain([(name, value)]).collect())
    }

    /// First come, first served. The instance is handed out, so that one which traps or is abandoned in mid-call
    /// is never used again. Calls that continue others all get the same one.
    pub async fn enter(&self, continues_others: bool) -> Result<(Lease<'_>, Box<Instance>)> {
        let (place, idle) = match self.first.try_lock() {
            Err(_) if !continues_others && self.maker.ground.instances() > 1 => {
                let place = self.spare_places.acquire().await.map_err(Error::internal)?;
                (Place::Spare { _held: place }, self.spares().pop().flatten())
            }
            first => {
                let mut first = if let Ok(first) = first { first } else { self.first.lock().await };
                let idle = first.take();
                (Place::First(first), idle)
            }
        };
        let instance = self.maker.ready(idle, &self.settings).await?;
        self.maker.watchdog.call_starts();
        Ok((Lease { sandbox: self, place }, instance))
    }

    fn spares(&self) -> std::sync::MutexGuard<'_, Vec<Option<Box<Instance>>>> {
        self.spares.lock().expect("nothing panics under this lock")
    }
}

enum Place<'a> {
    First(MutexGuard<'a, Option<Box<Instance>>>),
    Spare { _held: SemaphorePermit<'a> },
}

/// The sole use of an instance, for one call.
pub struct Lease<'a> {
    sandbox: &'a Sandbox,
    place: Place<'a>,
}

impl Lease<'_> {
    /// Takes the instance back, unless the call trapped.
    pub fn finish<T>(mut self, instance: Box<Instance>, outcome: wasmtime::Result<T>) -> Result<T> {
        let value = outcome?;
        match &mut self.place {
            Place::First(first) => **first = Some(instance),
            Place::Spare { .. } => self.sandbox.spares().push(Some(instance)),
        }
        Ok(value)
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.sandbox.maker.watchdog.call_ends();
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
