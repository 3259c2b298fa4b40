//! The state that outlives a snapshot of a room: that of one call, and that which is cached between calls.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use super::attachments::StagedAttachments;
use super::history::{HistoryCache, MESSAGES};
use super::log::disk::{Stat, found};
use super::log::{Folder, LogCache, WriteRetry};
use super::roster::{MEMBERS, Roster};
use crate::model::names::RoomName;
use crate::store::{Info, Intent};

/// What is remembered about a room between calls. Each part is checked against the files whenever it is used.
#[derive(Default)]
pub struct RoomCache {
    /// The state of `room.json`. If it changes, another room may have taken this name, so the cache is dropped.
    pub info_stat: Option<Stat>,
    pub info: Info,
    pub format: Cell<u32>,
    pub history: HistoryCache,
    pub roster: RefCell<Roster>,
    pub roster_log: LogCache,
    /// The agents that are waiting in this room through this instance.
    pub waiting: RefCell<HashSet<String>>,
    /// Set when a check finds that the index differs from the log. The index is then rebuilt and checked again,
    /// perhaps in a later call, and that check reports the rebuild.
    pub index_was_wrong: Cell<bool>,
}

impl RoomCache {
    pub fn new(info_stat: Option<Stat>, format: u32, info: Info) -> Self {
        Self { info_stat, info, format: Cell::new(format), ..Self::default() }
    }
}

/// The state of one call on a room. A call runs its rule again after losing a race, and all runs share this.
pub struct CallState<'a> {
    /// The directory of all rooms.
    pub root: Folder<'a>,
    /// The directory of this room.
    pub folder: Folder<'a>,
    pub name: &'a RoomName,
    pub cache: &'a RoomCache,
    pub intent: Intent,
    /// Whether the rule is known to need the members, which must then be read before the messages.
    pub needs_members: Cell<bool>,
    pub messages_retry: WriteRetry<'a>,
    pub members_retry: WriteRetry<'a>,
    pub staged: StagedAttachments<'a>,
}

impl<'a> CallState<'a> {
    pub fn new(root: Folder<'a>, folder: Folder<'a>, name: &'a RoomName, cache: &'a RoomCache, intent: Intent) -> Self {
        Self {
            root,
            folder,
            name,
            cache,
            intent,
            needs_members: Cell::new(false),
            messages_retry: WriteRetry::new(folder, &MESSAGES),
            members_retry: WriteRetry::new(folder, &MEMBERS),
            staged: StagedAttachments::new(folder),
        }
    }

    /// Whether the directory that this call holds open has been deleted.
    ///
    /// A deleted directory looks empty, but so does a room without files. The room's name tells them apart: after
    /// a deletion it leads nowhere, or to a new room that has files.
    pub fn room_is_gone(&self) -> bool {
        let Ok(held_files) = found(self.folder.disk.list(".")) else { return false };
        if held_files.is_some_and(|files| !files.is_empty()) {
            return false;
        }
        let Ok(files_by_name) = found(self.root.disk.list(self.name)) else { return false };
        files_by_name.is_none_or(|files| !files.is_empty())
    }
}
