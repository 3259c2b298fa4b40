//! Windows's rules for open files, as wasmtime meets them: it opens everything without `FILE_SHARE_DELETE`.
//!
//! The rules go by the file and not by its name, so they cover all of a file's hard links.

use std::cell::Cell;
use std::io;

use agent_rooms_guest::store::files::log::in_use::in_use;

use crate::medium::Id;
use crate::world::State;

thread_local! {
    static IS_WINDOWS: Cell<bool> = const { Cell::new(false) };
}

/// Whether the worlds that this thread makes have Windows's rules.
pub fn is_windows() -> bool {
    IS_WINDOWS.get()
}

/// Gives Windows's rules to the worlds that this thread makes from now on. Each test has a thread of its own.
pub fn use_windows() {
    IS_WINDOWS.set(true);
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Use,
    /// Windows opens a file in order to remove or rename it.
    Removal,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Handle {
    pub process: usize,
    pub node: Id,
    pub purpose: Purpose,
}

impl State {
    /// Nothing can be removed, renamed or replaced while it is open, or while anything in it is.
    pub fn require_unused(&self, id: Id) -> io::Result<()> {
        self.refuse_if(|handle| handle.purpose == Purpose::Use && self.medium.is_within(handle.node, id))
    }

    /// Nothing can be opened while someone is removing or renaming it.
    pub fn require_not_leaving(&self, id: Id) -> io::Result<()> {
        self.refuse_if(|handle| handle.purpose == Purpose::Removal && handle.node == id)
    }

    /// The system closes what a dead process had open.
    fn refuse_if(&self, conflicts: impl Fn(&Handle) -> bool) -> io::Result<()> {
        let is_refused = self.handles.iter().any(|handle| conflicts(handle) && !self.is_dead(handle.process));
        if is_refused { Err(in_use()) } else { Ok(()) }
    }
}
