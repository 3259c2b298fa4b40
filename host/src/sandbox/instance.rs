//! Making instances.

use std::any::Any;

use wasmtime::component::{Linker, ResourceTable};
use wasmtime::{Store, StoreLimits, StoreLimitsBuilder, UpdateDeadline};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use super::Ground;
use super::watchdog::{DEADLINE_TICKS, Watchdog};
use crate::bindings::{AgentRooms, AgentRoomsPre};
use crate::platform::{self, FileId};
use crate::{Error, Options, Result};

pub struct State {
    wasi: WasiCtx,
    table: ResourceTable,
    limits: StoreLimits,
    import: Box<dyn Any + Send>,
    /// A call that still goes to its store is at work, and gets more time.
    has_imported: bool,
}

impl State {
    pub fn import<T: 'static>(&mut self) -> &mut T {
        self.has_imported = true;
        self.import.downcast_mut().expect("a ground links what it furnishes")
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

pub struct Instance {
    pub exports: AgentRooms,
    pub store: Store<State>,
    ground: Option<FileId>,
}

pub struct Maker {
    pub ground: Box<dyn Ground>,
    pub watchdog: Watchdog,
    component: AgentRoomsPre<State>,
    memory_bytes: usize,
}

impl Maker {
    pub fn new(ground: Box<dyn Ground>, options: &Options) -> Result<Self> {
        let component = ground.code().load()?;
        let engine = component.engine().clone();
        let mut linker = Linker::new(&engine);
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        ground.link(&mut linker)?;
        Ok(Self {
            ground,
            watchdog: Watchdog::start(engine, options.call_deadline + options.lock_timeout).map_err(Error::internal)?,
            component: AgentRoomsPre::new(linker.instantiate_pre(&component)?)?,
            memory_bytes: options.memory_bytes,
        })
    }

    /// An instance for one call: `idle`, if it is still of use.
    pub async fn ready(&self, idle: Option<Box<Instance>>, settings: &[(&str, String)]) -> Result<Box<Instance>> {
        let ground = self.ground.identity()?;
        let mut instance = match idle.filter(|instance| instance.ground == ground) {
            Some(instance) => instance,
            None => Box::pin(self.instantiate(ground, settings)).await?,
        };
        instance.store.set_epoch_deadline(DEADLINE_TICKS);
        instance.store.data_mut().has_imported = false;
        Ok(instance)
    }

    async fn instantiate(&self, ground: Option<FileId>, settings: &[(&str, String)]) -> Result<Box<Instance>> {
        let mut wasi = WasiCtx::builder();
        wasi.envs(settings).allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
        let import = self.ground.furnish(&mut wasi)?;
        let limits = StoreLimitsBuilder::new().memory_size(self.memory_bytes).trap_on_grow_failure(true).build();
        let state = State { wasi: wasi.build(), table: ResourceTable::new(), limits, import, has_imported: false };
        let mut store = Store::new(self.component.engine(), state);
        store.limiter(|state| &mut state.limits);
        store.set_epoch_deadline(DEADLINE_TICKS);
        store.epoch_deadline_callback(|mut store| match std::mem::take(&mut store.data_mut().has_imported) {
            true => Ok(UpdateDeadline::Continue(DEADLINE_TICKS)),
            false => Ok(UpdateDeadline::Interrupt),
        });
        let exports = self.component.instantiate_async(&mut store).await.map_err(cannot_start)?;
        Ok(Box::new(Instance { exports, store, ground }))
    }
}

fn cannot_start(error: wasmtime::Error) -> Error {
    let hint = match platform::limits_address_space() {
        true => ". It reserves over 4 GiB of address space, though it uses little: raise ulimit -v",
        false => "",
    };
    Error::internal(format!("the component cannot start: {}{hint}", error.root_cause()))
}
