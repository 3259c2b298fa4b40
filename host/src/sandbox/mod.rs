//! Runs the component with one directory, a clock and randomness, and nothing else.

mod code;
mod config;
mod watchdog;

use std::path::PathBuf;

use tokio::sync::{Mutex, MutexGuard};
use wasmtime::component::{Linker, ResourceTable};
use wasmtime::{Store, StoreLimits, StoreLimitsBuilder, Trap};
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxView, WasiView};

use crate::bindings::{AgentRooms, AgentRoomsPre};
use crate::platform::{self, FileId};
use crate::{Error, Options, Result};
use watchdog::{DEADLINE_TICKS, Watchdog};

pub struct State {
    wasi: WasiCtx,
    table: ResourceTable,
    limits: StoreLimits,
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

pub struct Instance {
    pub exports: AgentRooms,
    pub store: Store<State>,
    dir: FileId,
}

pub struct Sandbox {
    dir: PathBuf,
    settings: Vec<(&'static str, String)>,
    memory_bytes: usize,
    component: AgentRoomsPre<State>,
    watchdog: Watchdog,
    idle: Mutex<Option<Box<Instance>>>,
}

impl Sandbox {
    pub fn new(dir: PathBuf, options: &Options) -> Result<Self> {
        let component = code::load()?;
        let engine = component.engine().clone();
        let mut linker = Linker::new(&engine);
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        Ok(Self {
            dir,
            settings: options.guest_settings(),
            memory_bytes: options.memory_bytes,
            component: AgentRoomsPre::new(linker.instantiate_pre(&component)?)?,
            watchdog: Watchdog::start(engine, options.call_deadline + options.lock_timeout).map_err(Error::internal)?,
            idle: Mutex::default(),
        })
    }

    /// First come, first served. The instance is handed out, so that one which
    /// traps or is abandoned in mid-call is never used again.
    pub async fn enter(&self) -> Result<(Lease<'_>, Box<Instance>)> {
        let mut idle = self.idle.lock().await;
        let dir = platform::file_id(&self.dir).map_err(|error| self.cannot_open(error))?;
        let mut instance = match idle.take().filter(|instance| instance.dir == dir) {
            Some(instance) => instance,
            None => Box::pin(self.instantiate(dir)).await?,
        };
        instance.store.set_epoch_deadline(DEADLINE_TICKS);
        self.watchdog.call_starts();
        Ok((Lease { idle, watchdog: &self.watchdog }, instance))
    }

    async fn instantiate(&self, dir: FileId) -> Result<Box<Instance>> {
        let mut wasi = WasiCtx::builder();
        // Without this, every file operation hops to another thread. It must come before the preopen.
        wasi.allow_blocking_current_thread(true);
        wasi.envs(&self.settings).allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
        wasi.preopened_dir(&self.dir, "/rooms", FsPerms::ReadWrite).map_err(|error| self.cannot_open(error))?;
        let limits = StoreLimitsBuilder::new().memory_size(self.memory_bytes).trap_on_grow_failure(true).build();
        let state = State { wasi: wasi.build(), table: ResourceTable::new(), limits };
        let mut store = Store::new(self.component.engine(), state);
        store.limiter(|state| &mut state.limits);
        store.set_epoch_deadline(DEADLINE_TICKS);
        let exports = self.component.instantiate_async(&mut store).await.map_err(cannot_start)?;
        Ok(Box::new(Instance { exports, store, dir }))
    }

    fn cannot_open(&self, error: impl std::fmt::Display) -> Error {
        Error::storage(format!("cannot open {}: {error}. Restore that directory, or restart.", self.dir.display()))
    }
}

fn cannot_start(error: wasmtime::Error) -> Error {
    let hint = match platform::limits_address_space() {
        true => ". It reserves over 4 GiB of address space, though it uses little: raise ulimit -v",
        false => "",
    };
    Error::internal(format!("the component cannot start: {}{hint}", error.root_cause()))
}

/// The sole use of the instance, for one call.
pub struct Lease<'a> {
    idle: MutexGuard<'a, Option<Box<Instance>>>,
    watchdog: &'a Watchdog,
}

impl Lease<'_> {
    /// Takes the instance back, unless the call trapped.
    pub fn finish<T>(mut self, instance: Box<Instance>, outcome: wasmtime::Result<T>) -> Result<T> {
        let value = outcome?;
        *self.idle = Some(instance);
        Ok(value)
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.watchdog.call_ends();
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
