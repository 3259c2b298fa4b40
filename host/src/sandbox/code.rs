//! Loads the native code that the build script made from the components.

use std::sync::atomic::{AtomicBool, Ordering};

use wasmtime::Engine;
use wasmtime::component::Component;

use super::config::config;
use crate::platform;

#[repr(C, align(4096))]
struct PageAligned<T: ?Sized>(T);

/// A component that is compiled to native code and embedded in this program.
pub struct Code {
    compiled: &'static PageAligned<[u8]>,
    /// Whether an engine already runs the embedded bytes. wasmtime allows only one to, so later engines get a copy.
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
#[cfg(feature = "postgres")]
pub static HOSTED: Code = compiled!("hosted");

impl Code {
    /// Every load creates an engine, because the epoch by which calls are interrupted belongs to the engine.
    pub(super) fn load(&self) -> wasmtime::Result<Component> {
        // Running the code where it lies saves a quarter of the start-up time and of the memory.
        let is_first_load = !self.runs_in_place.swap(true, Ordering::Relaxed);
        let in_place = if is_first_load { platform::code_in_place() } else { None };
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
