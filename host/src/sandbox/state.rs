//! The host's data for one instance of a component.

use std::any::Any;

use wasmtime::StoreLimits;
use wasmtime::component::ResourceTable;
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

pub struct State {
    wasi: WasiCtx,
    table: ResourceTable,
    pub(super) limits: StoreLimits,
    store_host: Box<dyn Any + Send>,
    /// Whether the component has called its store since the deadline was last set. If so, it is at work and not stuck
    /// in a loop, and it gets more time.
    pub(super) has_called_store: bool,
}

impl State {
    pub(super) fn new(wasi: WasiCtx, limits: StoreLimits, store_host: Box<dyn Any + Send>) -> Self {
        Self { wasi, table: ResourceTable::new(), limits, store_host, has_called_store: false }
    }

    /// The value that implements the component's imports beyond WASI.
    pub fn store_host<T: 'static>(&mut self) -> &mut T {
        self.has_called_store = true;
        self.store_host.downcast_mut().expect("`link` and `configure_wasi` of one storage use the same type")
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}
