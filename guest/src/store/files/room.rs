//! One room's directory, and what is remembered about it between calls.

use std::cell::{Cell, RefCell};

use serde::{Deserialize, Serialize};

use crate::model::error::{Error, Result};
use crate::model::names::RoomName;
use crate::model::time;
use crate::rules::context::Context;
use crate::rules::inbox;
use crate::rules::transfer;
use crate::store::files::index;
use crate::store::files::log as store;
use crate::store::files::log::disk::Stat;
use crate::store::files::roster;

/// The version of `docs/storage.md` that this code reads and writes.
pub const FORMAT: u32 = 1;

pub const INFO_FILE: &str = "room.json";

/// `room.json`. A room made by another program has none.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Info {
    pub format: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    pub created_at: Option<String>,
}

/// Each part is checked against the files whenever it is used.
#[derive(Default)]
pub struct RoomCache {
    info: RefCell<(Option<Stat>, Info)>,
    pub messages: store::Memory,
    pub index: RefCell<index::Memory>,
    pub known_ids: RefCell<transfer::KnownIds>,
    /// A checkup found it so, and has yet to say it.
    pub index_was_wrong: Cell<bool>,
    pub roster: roster::Memory,
    pub tally: Cell<Option<inbox::Tally>>,
    /// The place of the last message that was found by its id.
    pub last_found: Cell<u32>,
}

pub struct Room<'a> {
    pub cx: &'a Context,
    pub name: &'a RoomName,
    pub cache: &'a RoomCache,
    /// One look at the roster's file is enough for one call.
    pub roster_is_fresh: Cell<bool>,
}

impl<'a> Room<'a> {
    pub fn open(cx: &'a Context, name: &'a RoomName, cache: &'a RoomCache) -> Result<Self> {
        let room = Self { cx, name, cache, roster_is_fresh: Cell::new(false) };
        let path = room.path(INFO_FILE);
        let stat = cx.disk.stat(&path).ok();
        // A link that leaves the sandbox fails to resolve, and is no room either.
        if stat.is_none() && !cx.disk.stat(name).is_ok_and(|dir| dir.is_dir) {
            let twin = cx
                .disk
                .list(".")
                .unwrap_or_default()
                .into_iter()
                .find(|other| other != &**name && other.eq_ignore_ascii_case(name));
            return Err(Error::room_not_found(name, twin));
        }
        if cache.info.borrow().0 != stat {
            cache.info.replace((stat, store::read_json(cx, &path)?.unwrap_or_default()));
        }
        match cache.info.borrow().1.format {
            ..=FORMAT => Ok(room),
            newer => Err(Error::storage(format!(
                "room '{name}' is stored in format {newer}, and this release reads format {FORMAT}; upgrade agent-rooms"
            ))),
        }
    }

    pub fn path(&self, file: &str) -> String {
        [self.name, "/", file].concat()
    }

    pub fn description(&self) -> Option<String> {
        self.cache.info.borrow().1.description.clone()
    }

    pub fn created_at(&self) -> Result<String> {
        match &self.cache.info.borrow().1.created_at {
            Some(stated) => Ok(stated.clone()),
            None => Ok(time::format(self.cx.disk.stat(self.name)?.modified_ns / 1_000_000)),
        }
    }

    pub fn drop_index(&self) {
        self.cache.index.replace(index::Memory::distrusting());
    }
}
