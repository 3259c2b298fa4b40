//! Loads the native code that the build script made from the component.

use std::sync::atomic::{AtomicBool, Ordering};

use wasmtime::Engine;
use wasmtime::component::Component;

use super::config::config;
use crate::platform;

#[repr(C, align(4096))]
struct PageAligned<T: ?Sized>(T);

static COMPILED: &PageAligned<[u8]> = &PageAligned(*include_bytes!(concat!(env!("OUT_DIR"), "/component.cwasm")));

/// wasmtime lets only one engine run code at an address, so later ones get a copy.
static RUNS_IN_PLACE: AtomicBool = AtomicBool::new(false);

/// Each has an engine of its own, because the clock behind call deadlines belongs to the engine.
pub fn load() -> wasmtime::Result<Component> {
    // Copying the code would take a quarter of the start-up time and of the memory.
    let in_place = platform::code_in_place().filter(|_| !RUNS_IN_PLACE.swap(true, Ordering::Relaxed));
    let engine = Engine::new(config().with_custom_code_memory(in_place.clone()))?;
    // SAFETY: the build script made these bytes with the same wasmtime and settings, and they never change.
    unsafe {
        match in_place {
            Some(_) => Component::deserialize_raw(&engine, (&COMPILED.0).into()),
            None => Component::deserialize(&engine, &COMPILED.0),
        }
    }
}
