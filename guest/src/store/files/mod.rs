//! Rooms as plain files, in the format of `docs/storage.md`.

pub mod log;

mod attachments;
mod creation;
mod deletion;
mod history;
mod index;
mod info;
mod kept;
mod memberships;
mod original;
mod presence;
mod room;
mod roster;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::num::NonZeroUsize;
use std::rc::Rc;

use index::IndexCache;
use log::Folder;
use log::disk::{Disk, found};
use lru::LruCache;
use room::{Moment, RoomCache, Visit};

use super::{Creation, Info, Intent, Room, Store};
use crate::model::error::{Error, Kind, Result};
use crate::model::names::RoomName;
use crate::model::presence::{Presence, Sign};
use crate::model::runtime::Runtime;

const CACHED_ROOMS: NonZeroUsize = NonZeroUsize::new(256).unwrap();
/// Among fewer rooms, looking at each costs less than remembering which an agent is in.
const MANY_ROOMS: usize = 16;

pub struct Files {
    disk: Box<dyn Disk>,
    runtime: Rc<Runtime>,
    caches: RefCell<LruCache<RoomName, Rc<RoomCache>>>,
    /// The caches of rooms with long work, which must outlast any number of other rooms.
    laboured: RefCell<BTreeMap<RoomName, Rc<RoomCache>>>,
}

impl Files {
    pub fn new(disk: Box<dyn Disk>, runtime: Rc<Runtime>) -> Self {
        Self { disk, runtime, caches: RefCell::new(LruCache::new(CACHED_ROOMS)), laboured: RefCell::default() }
    }

    fn root(&self) -> Folder<'_> {
        Folder { disk: &*self.disk, runtime: &self.runtime, name: "." }
    }

    /// Whatever has the name of a room, be it one or not.
    fn names(&self) -> Result<Vec<RoomName>> {
        let mut names = self.disk.list(".")?;
        let lower = |byte: u8| byte.to_ascii_lowercase();
        names.sort_unstable_by(|a, b| a.bytes().map(lower).cmp(b.bytes().map(lower)).then(a.cmp(b)));
        Ok(parse_all(names))
    }

    fn rooms_of(&self, agent: &str) -> Result<Vec<RoomName>> {
        if let Some(rooms) = memberships::recall(self.root(), agent) {
            return Ok(parse_all(rooms));
        }
        let names = self.names()?;
        if names.len() < MANY_ROOMS {
            return Ok(names);
        }
        // A room that cannot be read stays in, so that the agent is told.
        let may_be_in = |name: &RoomName| {
            let mut is_in = true;
            let _ = self.open(name, Intent::Read, &mut |room| room.has_member(agent).map(|is| is_in = is));
            is_in
        };
        let find = || Ok(self.names()?.into_iter().filter(may_be_in).map(|name| name.to_string()).collect());
        memberships::remember(self.root(), agent, find).map(parse_all)
    }

    fn open_dir(&self, name: &RoomName) -> Result<Box<dyn Disk>> {
        self.disk.open_dir(name).map_err(|error| {
            // A link that leaves the sandbox fails to resolve, and is no room either.
            let is_no_room = matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
                || (error.kind() == ErrorKind::PermissionDenied && self.disk.stat(name).is_err());
            if !is_no_room {
                return Error::storage(format!("cannot open room '{name}': {error}"));
            }
            let names = self.disk.list(".").unwrap_or_default();
            let twin = names.iter().find(|other| **other != **name && other.eq_ignore_ascii_case(name));
            Error::room_not_found(name, twin.map(String::as_str))
        })
    }

    fn cache(&self, name: &RoomName, folder: Folder) -> Result<Rc<RoomCache>> {
        let (stat, mut caches) = (found(folder.disk.stat(info::INFO_FILE))?, self.caches.borrow_mut());
        let known = caches.get(name).cloned().or_else(|| self.laboured.borrow().get(name).cloned());
        if let Some(cache) = known.filter(|cache| cache.info_stat == stat) {
            return Ok(cache);
        }
        let cache = Rc::new(RoomCache::new(stat, info::read(folder)?));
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
        // A room of a later format is refused here too.
        self.open(name, Intent::Read, &mut |_| Ok(()))?;
        deletion::delete(self.root(), name)
    }

    fn adopt(&self, json: &[u8]) -> Result<()> {
        original::adopt_rooms(self.root(), json)
    }

    fn list(&self, member: Option<&str>) -> Result<Vec<RoomName>> {
        let names = member.map_or_else(|| self.names(), |agent| self.rooms_of(agent))?;
        // A call on many rooms starts over at each step, so it finishes the long ones before it repeats the rest.
        let laboured: Vec<_> = self.laboured.borrow().keys().filter(|name| names.contains(name)).cloned().collect();
        let mut outcomes = laboured.iter().map(|name| self.open(name, Intent::Read, &mut |room| room.head().map(drop)));
        outcomes.find_map(|outcome| outcome.err().filter(|error| error.kind == Kind::Busy)).map_or(Ok(names), Err)
    }

    fn open(&self, name: &RoomName, intent: Intent, work: &mut dyn FnMut(&mut dyn Room) -> Result<()>) -> Result<()> {
        let dir = self.open_dir(name)?;
        let folder = Folder { disk: &*dir, runtime: &self.runtime, name };
        let cache = self.cache(name, folder)?;
        let (visit, mut has_rebuilt) = (Visit::new(self.root(), folder, name, &cache, intent), false);
        let outcome = loop {
            let outcome = work(&mut Moment::new(&visit));
            match outcome.as_ref().map_err(|error| error.kind) {
                Err(Kind::Overtaken) => {}
                Err(Kind::Stale) if !has_rebuilt => {
                    cache.history.index.replace(IndexCache::distrusting());
                    has_rebuilt = true;
                }
                Err(Kind::Storage | Kind::OutcomeOpen) if visit.room_is_gone() => {
                    break Err(Error::room_not_found(name, None));
                }
                _ => break outcome,
            }
        };
        if outcome.as_ref().is_err_and(|error| error.kind == Kind::Busy) {
            self.laboured.borrow_mut().insert(name.clone(), cache.clone());
        } else if !cache.history.index.borrow().holds_progress() {
            self.laboured.borrow_mut().remove(name);
        }
        outcome
    }

    fn presence(&self, agent: &str) -> Presence {
        presence::presence(self.root(), agent)
    }

    fn sign(&self, agent: &str, sign: Sign, now_ms: u64) -> Result<()> {
        Ok(presence::sign(self.root(), agent, sign, now_ms)?)
    }

    fn up_since_ms(&self) -> Option<u64> {
        None
    }
}
