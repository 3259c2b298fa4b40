//! Logs of JSON lines that many processes append to without locks.
//!
//! `slot.rs` holds the write protocol, and `docs/architecture.md` explains why it is safe. The model in
//! `tests/protocol` and the simulation test it under races, crashes and power losses.

pub mod disk;
pub mod in_use;
#[cfg(target_arch = "wasm32")]
pub mod wasi;

mod generation;
mod leftovers;
mod lines;
mod open;
mod priority;
mod read_buffer;
mod retry;
mod slot;

use disk::Disk;
pub use generation::CarriedOver;
pub use lines::Line;
pub use open::{Log, LogCache, LogEnd, LogPaths};
pub use priority::{Priority, hold_back};
pub use read_buffer::ReadBuffer;
pub use retry::WriteRetry;
pub use slot::{Content, link};

use crate::model::runtime::Runtime;

/// An open directory. If it is deleted and another is created under its name, this still refers to the old one.
#[derive(Clone, Copy)]
pub struct Folder<'a> {
    pub disk: &'a (dyn Disk + 'static),
    pub runtime: &'a Runtime,
    /// What error messages call the directory.
    pub name: &'a str,
}

impl Folder<'_> {
    /// Whether writes must be flushed to the disk, as `--sync` asks.
    pub fn syncs(&self) -> bool {
        self.runtime.settings.sync
    }
}
