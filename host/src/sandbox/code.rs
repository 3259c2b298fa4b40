//! Loads the native code that the build script made from the components.

use std::sync::atomic::{AtomicBool, Ordering};

use wasmtime::Engine;
use wasmtime::component::Component;

use super::config::config;
use crate::platform;

#[repr(C, align(4096))]
struct PageAligned<T: ?Sized>(T);

pub struct Code {
    compiled: &'static PageAligned<[u8]>,
    /// wasmtime lets only one engine run code at an address, so later ones get a copy.
    runs_in_place: AtomicBool,
}

macro_rules! compiled {
    ($name:literal) => {
        Code {
            compiled: &PageAligned(*include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".cwasm"))),
            runs_in_place: AtomicBool::new(false),
        }
    };
}

pub static ON_FILES: Code = compiled!("agent-rooms");
pub static HOSTED: Code = compiled!("hosted");

impl Code {
    /// Each has an engine of its own, because the clock behind call deadlines belongs to the engine.
    pub(super) fn load(&self) -> wasmtime::Result<Component> {
        // Copying the code would take a quarter of the start-up time and of the memory.
        let in_place = platform::code_in_place().filter(|_| !self.runs_in_place.swap(true, Ordering::Relaxed));
        let engine = Engine::new(config(cfg!(windows)).with_custom_code_memory(in_place.clone()))?;
        // SAFETY: the build script made these bytes with the same wasmtime and settings, and they never change.
        unsafe {
            match in_place {
                Some(_) => Component::deserialize_raw(&engine, (&self.compiled.0).into()),
                None => Component::deserialize(&engine, &self.compiled.0),
            }
        }
    }
}
