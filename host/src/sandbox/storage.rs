//! What the sandbox needs to know about the store that a component runs on.

use std::any::Any;

use wasmtime::component::Linker;
use wasmtime_wasi::WasiCtxBuilder;

use super::code::Code;
use super::state::State;
use crate::Result;
use crate::platform::FileId;

/// A data directory or a database, as far as the sandbox is concerned.
pub trait GuestStorage: Send + Sync {
    /// The component that was built for this kind of store.
    fn code(&self) -> &'static Code;

    /// How many calls may run at once. If it is one, long work is done in steps, to let other calls through.
    fn max_instances(&self) -> usize {
        1
    }

    /// Identifies the directory that an instance holds open. If that is replaced, as by a restore, the instance is
    /// replaced too.
    fn directory_id(&self) -> Result<Option<FileId>> {
        Ok(None)
    }

    /// Defines the functions that the component imports beyond WASI.
    fn link(&self, _: &mut Linker<State>) -> wasmtime::Result<()> {
        Ok(())
    }

    /// Grants a new instance its directories and its clock. Returns the value that implements the imports of
    /// [`Self::link`], which they reach through [`State::store_host`].
    fn configure_wasi(&self, wasi: &mut WasiCtxBuilder) -> Result<Box<dyn Any + Send>>;
}
