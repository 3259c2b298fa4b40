//! Logs of JSON lines that many processes append to without locks.
//!
//! `docs/architecture.md` argues why this is safe. `tests/protocol` and the simulation try to show otherwise.

pub mod disk;
#[cfg(target_arch = "wasm32")]
pub mod wasi;

mod generation;
mod lines;
mod open;
mod retry;
mod slot;
mod window;

use disk::Disk;
pub use generation::Inheritance;
pub use lines::Line;
pub use open::{End, Layout, Log, LogCache};
pub use retry::Contest;
pub use slot::{Content, link};
pub use window::Window;

use crate::model::runtime::Runtime;

/// A directory that is held open, so that nothing done through it can reach a later one of its name.
#[derive(Clone, Copy)]
pub struct Folder<'a> {
    pub disk: &'a (dyn Disk + 'static),
    pub runtime: &'a Runtime,
    /// For messages.
    pub name: &'a str,
}

impl Folder<'_> {
    pub fn syncs(&self) -> bool {
        self.runtime.settings.sync
    }
}
