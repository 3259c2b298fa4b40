//! The WIT exports, on the store that the host has preopened.

#[rustfmt::skip]
mod exports;

use std::cell::OnceCell;
use std::rc::Rc;

use crate::model::error::Result;
use crate::model::runtime::Runtime;
use crate::model::settings::Settings;
use crate::rules::Context;
use crate::store::files::Files;
use crate::store::files::log::wasi::{Directory, Wasi};
use crate::{bindings, types};

struct Component;

bindings::export!(Component with_types_in bindings);

thread_local! {
    static CONTEXT: OnceCell<Result<Context>> = const { OnceCell::new() };
}

fn open() -> Result<Context> {
    let disk = Box::new(Directory::preopened()?);
    let runtime = Rc::new(Runtime::new(Box::new(Wasi), Settings::from_environment(std::env::vars())?));
    Ok(Context::new(runtime.clone(), Box::new(Files::new(disk, runtime))))
}

fn with_context<T>(call: impl FnOnce(&Context) -> Result<T>) -> std::result::Result<T, types::Error> {
    CONTEXT.with(|cell| {
        let cx = cell.get_or_init(open).as_ref().map_err(Clone::clone)?;
        cx.runtime.begin_call();
        Ok(call(cx)?)
    })
}
