//! The WIT exports. They store rooms in the directory that the host has preopened or, with the `hosted` feature, in the
//! host's database. With the `plugin` feature, the small world `plugin` is exported in place of the whole API.

#[rustfmt::skip]
mod exports;
#[cfg(feature = "plugin")]
mod plugin;

use std::cell::OnceCell;
use std::rc::Rc;

use crate::model::error::Result;
use crate::model::runtime::Runtime;
use crate::model::settings::Settings;
use crate::rules::Context;
use crate::store::Store;
use crate::store::files::Files;
use crate::store::files::log::wasi::{Directory, Wasi};
use crate::store::hosted::Hosted;
use crate::store::hosted::remote::Imported;
use crate::types;

struct Component;

#[cfg(not(feature = "plugin"))]
crate::bindings::export!(Component with_types_in crate::bindings);

thread_local! {
    static CONTEXT: OnceCell<Result<Context>> = const { OnceCell::new() };
}

fn open() -> Result<Context> {
    let settings = Settings::from_environment(std::env::vars())?;
    let runtime = Rc::new(Runtime::new(Box::new(Wasi), settings));
    let store: Box<dyn Store> = if cfg!(feature = "hosted") {
        Box::new(Hosted::new(Box::new(Imported), runtime.clone()))
    } else {
        Box::new(Files::new(Box::new(Directory::preopened()?), runtime.clone()))
    };
    Ok(Context::new(runtime, store))
}

/// Runs one exported call. The first call opens the store. If that fails, every call gives the same error.
fn with_context<T>(call: impl FnOnce(&Context) -> Result<T>) -> std::result::Result<T, types::Error> {
    CONTEXT.with(|cell| {
        let cx = cell.get_or_init(open).as_ref().map_err(Clone::clone)?;
        cx.runtime.begin_call();
        Ok(call(cx)?)
    })
}
