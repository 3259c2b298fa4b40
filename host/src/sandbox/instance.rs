//! Creates instances of a component, and prepares them for a call.

use wasmtime::component::Linker;
use wasmtime::{Store, StoreLimitsBuilder, UpdateDeadline};
use wasmtime_wasi::WasiCtx;

use super::state::State;
use super::storage::GuestStorage;
use super::watchdog::{DEADLINE_TICKS, Watchdog};
use crate::bindings::{AgentRooms, AgentRoomsPre};
use crate::platform::{self, FileId};
use crate::{Error, Options, Result};

pub struct Instance {
    pub exports: AgentRooms,
    pub store: Store<State>,
    /// What [`GuestStorage::directory_id`] gave when this instance was created.
    directory_id: Option<FileId>,
}

pub struct InstanceFactory {
    pub storage: Box<dyn GuestStorage>,
    pub watchdog: Watchdog,
    component: AgentRoomsPre<State>,
    memory_bytes: usize,
}

impl InstanceFactory {
    pub fn new(storage: Box<dyn GuestStorage>, options: &Options) -> Result<Self> {
        let component = storage.code().load()?;
        let engine = component.engine().clone();
        let mut linker = Linker::new(&engine);
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        storage.link(&mut linker)?;
        Ok(Self {
            storage,
            watchdog: Watchdog::start(engine, options.call_deadline + options.lock_timeout).map_err(Error::internal)?,
            component: AgentRoomsPre::new(linker.instantiate_pre(&component)?)?,
            memory_bytes: options.memory_bytes,
        })
    }

    /// Gives an instance with a fresh deadline. That is `idle`, unless there is none or its directory was replaced.
    pub async fn reuse_or_create(
        &self,
        idle: Option<Box<Instance>>,
        variables: &[(&str, String)],
    ) -> Result<Box<Instance>> {
        let directory_id = self.storage.directory_id()?;
        let mut instance = match idle.filter(|instance| instance.directory_id == directory_id) {
            Some(instance) => instance,
            // The box keeps this large and rarely needed future out of the future of every call.
            None => Box::pin(self.create(directory_id, variables)).await?,
        };
        instance.store.set_epoch_deadline(DEADLINE_TICKS);
        instance.store.data_mut().has_called_store = false;
        Ok(instance)
    }

    async fn create(&self, directory_id: Option<FileId>, variables: &[(&str, String)]) -> Result<Box<Instance>> {
        let mut wasi = WasiCtx::builder();
        wasi.envs(variables).allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
        let store_host = self.storage.configure_wasi(&mut wasi)?;
        let limits = StoreLimitsBuilder::new().memory_size(self.memory_bytes).trap_on_grow_failure(true).build();
        let mut store = Store::new(self.component.engine(), State::new(wasi.build(), limits, store_host));
        store.limiter(|state| &mut state.limits);
        // A prune hands the database all that it keeps in one call, which the default of 128 MiB would refuse.
        store.set_hostcall_fuel(self.memory_bytes);
        store.set_epoch_deadline(DEADLINE_TICKS);
        store.epoch_deadline_callback(|mut store| {
            let is_at_work = std::mem::take(&mut store.data_mut().has_called_store);
            Ok(if is_at_work { UpdateDeadline::Continue(DEADLINE_TICKS) } else { UpdateDeadline::Interrupt })
        });
        let exports = self.component.instantiate_async(&mut store).await.map_err(cannot_start)?;
        Ok(Box::new(Instance { exports, store, directory_id }))
    }
}

fn cannot_start(error: wasmtime::Error) -> Error {
    let hint = if platform::is_address_space_limited() {
        ". It reserves over 4 GiB of address space, though it uses little: raise ulimit -v"
    } else {
        ""
    };
    Error::internal(format!("the component cannot start: {}{hint}", error.root_cause()))
}
