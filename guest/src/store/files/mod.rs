//! Rooms as plain files, in the format of `docs/storage.md`.

pub mod log;

mod attachments;
mod call;
mod checkpoints;
mod creation;
mod deletion;
mod filter;
mod history;
mod index;
mod info;
mod kept;
mod memberships;
mod original;
mod presence;
mod room;
mod roster;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::num::NonZeroUsize;
use std::rc::Rc;

use call::{CallState, RoomCache};
use index::IndexCache;
use log::Folder;
use log::disk::{Disk, found};
use log::in_use::PatientDisk;
use lru::LruCache;
use memberships::Memberships;
use room::Snapshot;

use super::{Creation, Info, Intent, Room, Store};
use crate::model::error::{Error, Kind, Result};
use crate::model::names::RoomName;
use crate::model::presence::{Presence, PresenceEvent};
use crate::model::runtime::Runtime;

const CACHED_ROOMS: NonZeroUsize = NonZeroUsize::new(256).unwrap();
/// With fewer rooms than this, opening each one costs less than caching which of them an agent is in.
const MANY_ROOMS: usize = 16;
/// An instance gives way to deletions only after it has opened rooms this often. One that ends sooner cannot keep a room
/// busy, and is spared finding out whether it runs on Windows.
const BRIEF_USE: u32 = 16;

pub struct Files {
    disk: Box<dyn Disk>,
    runtime: Rc<Runtime>,
    caches: RefCell<LruCache<RoomName, Rc<RoomCache>>>,
    /// The caches of rooms in which long work, such as indexing, is unfinished. They hold its progress, so they must
    /// not be evicted however many other rooms are opened.
    pinned_caches: RefCell<BTreeMap<RoomName, Rc<RoomCache>>>,
    openings: Cell<u32>,
}

impl Files {
    pub fn new(disk: Box<dyn Disk>, runtime: Rc<Runtime>) -> Self {
        let disk = Box::new(PatientDisk { disk, runtime: runtime.clone() });
        let caches = RefCell::new(LruCache::new(CACHED_ROOMS));
        Self { disk, runtime, caches, pinned_caches: RefCell::default(), openings: Cell::new(0) }
    }

    fn root(&self) -> Folder<'_> {
        Folder { disk: &*self.disk, runtime: &self.runtime, name: "." }
    }

    /// Every entry of the directory that has a valid room name, sorted. Some of them may not be directories.
    fn names(&self) -> Result<Vec<RoomName>> {
        let mut names = self.disk.list(".")?;
        let lower = |byte: u8| byte.to_ascii_lowercase();
        names.sort_unstable_by(|a, b| a.bytes().map(lower).cmp(b.bytes().map(lower)).then(a.cmp(b)));
        Ok(parse_all(names))
    }

    /// The rooms that an agent is in, and perhaps others.
    fn rooms_of(&self, agent: &str) -> Result<Vec<RoomName>> {
        let cache = Memberships::of(self.root(), agent);
        if let Some(rooms) = cache.cached() {
            return Ok(parse_all(rooms));
        }
        let update = cache.begin_update()?;
        let names = self.names()?;
        if names.len() < MANY_ROOMS {
            return Ok(names);
        }
        // A room that cannot be read stays in the list, so that the agent is told of the error.
        let may_be_in = |name: &RoomName| {
            let mut is_member = true;
            let _ = self.open(name, Intent::Read, &mut |room| {
                is_member = room.has_member(agent)?;
                Ok(())
            });
            is_member
        };
        Ok(update.finish(names, may_be_in))
    }

    fn open_dir(&self, name: &RoomName) -> Result<Box<dyn Disk>> {
        if self.openings.get() < BRIEF_USE {
            self.openings.set(self.openings.get() + 1);
        } else {
            deletion::give_way(self.root(), name);
        }
        self.disk.open_dir(name).map_err(|error| {
            // A symbolic link that leads out of the sandbox is refused as "permission denied". It is not a room.
            let is_no_room = matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
                || (error.kind() == ErrorKind::PermissionDenied && self.disk.stat(name).is_err());
            if !is_no_room {
                return Error::storage(format!("cannot open room '{name}': {error}"));
            }
            let names = self.disk.list(".").unwrap_or_default();
            let in_other_case = names.iter().find(|other| **other != **name && other.eq_ignore_ascii_case(name));
            Error::room_not_found(name, in_other_case.map(String::as_str))
        })
    }

    /// The room's cache, or a new one if `room.json` has changed since it was made.
    fn cache(&self, name: &RoomName, folder: Folder) -> Result<Rc<RoomCache>> {
        let stat = found(folder.disk.stat(info::INFO_FILE))?;
        let mut caches = self.caches.borrow_mut();
        let known = caches.get(name).cloned().or_else(|| self.pinned_caches.borrow().get(name).cloned());
        if let Some(cache) = known.filter(|cache| cache.info_stat == stat) {
            return Ok(cache);
        }
        let (format, info) = info::read(folder)?;
        let cache = Rc::new(RoomCache::new(stat, format, info));
        caches.put(name.clone(), cache.clone());
        Ok(cache)
    }
}

fn parse_all(names: Vec<String>) -> Vec<RoomName> {
    names.iter().filter_map(|name| RoomName::parse(name).ok()).collect()
}

impl Store for Files {
    fn create(&self, name: &RoomName, info: &Info) -> Result<Creation> {
        creation::create(self.root(), name, info)
    }

    fn delete(&self, name: &RoomName) -> Result<()> {
        // Opening the room first refuses one that is in a newer format.
        match self.open(name, Intent::Read, &mut |_| Ok(())) {
            Ok(()) => deletion::delete(self.root(), name),
            Err(error) if error.kind == Kind::RoomNotFound => deletion::empty_trash(self.root()).and(Err(error)),
            Err(error) => Err(error),
        }
    }

    fn adopt(&self, json: &[u8]) -> Result<()> {
        original::adopt_rooms(self.root(), json)
    }

    fn list(&self, member: Option<&str>) -> Result<Vec<RoomName>> {
        let names = match member {
            Some(agent) => self.rooms_of(agent)?,
            None => self.names()?,
        };
        // A call on many rooms starts again from the first room each time it fails as busy. Finishing the long work
        // here saves it from going through all the other rooms at every step.
        let unfinished: Vec<_> =
            self.pinned_caches.borrow().keys().filter(|name| names.contains(name)).cloned().collect();
        for name in &unfinished {
            if let Err(error) = self.open(name, Intent::Read, &mut |room| room.head().map(drop))
                && error.kind == Kind::Busy
            {
                return Err(error);
            }
        }
        Ok(names)
    }

    fn open(&self, name: &RoomName, intent: Intent, work: &mut dyn FnMut(&mut dyn Room) -> Result<()>) -> Result<()> {
        let dir = self.open_dir(name)?;
        let folder = Folder { disk: &*dir, runtime: &self.runtime, name };
        let cache = self.cache(name, folder)?;
        let call = CallState::new(self.root(), folder, name, &cache, intent);
        let mut has_rebuilt = false;
        let outcome = loop {
            let outcome = work(&mut Snapshot::new(&call));
            match outcome.as_ref().map_err(|error| error.kind) {
                Err(Kind::Overtaken) => {}
                Err(Kind::Stale) if !has_rebuilt => {
                    cache.history.index.replace(IndexCache::ignoring_file());
                    has_rebuilt = true;
                }
                Err(Kind::Storage | Kind::OutcomeUnknown) if call.room_is_gone() => {
                    break Err(Error::room_not_found(name, None));
                }
                _ => break outcome,
            }
        };
        if outcome.as_ref().is_err_and(|error| error.kind == Kind::Busy) {
            self.pinned_caches.borrow_mut().insert(name.clone(), cache.clone());
        } else if !cache.history.index.borrow().has_unsaved_work() {
            self.pinned_caches.borrow_mut().remove(name);
        }
        outcome
    }

    fn presence(&self, agent: &str) -> Presence {
        presence::presence(self.root(), agent)
    }

    fn record_presence(&self, agent: &str, event: PresenceEvent, now_ms: u64) -> Result<()> {
        Ok(presence::record(self.root(), agent, event, now_ms)?)
    }

    fn up_since_ms(&self) -> Option<u64> {
        None
    }
}
