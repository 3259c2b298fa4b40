//! What every call starts from: the disk, the settings and the caches.

use std::cell::{Cell, RefCell};
use std::num::NonZeroUsize;
use std::rc::Rc;

use lru::LruCache;

use crate::model::error::{Error, ErrorKind, Result};
use crate::model::names::RoomName;
use crate::model::settings::Settings;
use crate::rules::search::Search;
use crate::store::files::log::disk::Disk;
use crate::store::files::room::{Room, RoomCache};

const CACHED_ROOMS: NonZeroUsize = NonZeroUsize::new(256).unwrap();

pub struct Context {
    pub(crate) disk: Box<dyn Disk>,
    pub(crate) settings: Settings,
    rooms: RefCell<LruCache<RoomName, Rc<RoomCache>>>,
    step_started_ms: Cell<u64>,
    /// Those that a step ended.
    pub(crate) searches: RefCell<Vec<Search>>,
    /// Whose activity was last noted, and when.
    pub(crate) last_activity: RefCell<(String, u64)>,
}

impl Context {
    pub fn new(disk: Box<dyn Disk>, settings: Settings) -> Self {
        let rooms = RefCell::new(LruCache::new(CACHED_ROOMS));
        Self {
            disk,
            settings,
            rooms,
            step_started_ms: Cell::new(0),
            searches: RefCell::default(),
            last_activity: RefCell::default(),
        }
    }

    /// Starts the time that this call may spend on long work.
    pub fn begin_step(&self) {
        if self.settings.step_ms.is_some() {
            self.step_started_ms.set(self.disk.now_ms());
        }
    }

    /// Long work asks this after making some progress, so that every step gains ground.
    pub(crate) fn step_is_over(&self) -> bool {
        self.settings.step_ms.is_some_and(|step| self.disk.now_ms().abs_diff(self.step_started_ms.get()) >= step)
    }

    /// Runs `work` in a room that exists, and once more if it finds the index to be wrong.
    pub(crate) fn in_room<T>(&self, name: &RoomName, mut work: impl FnMut(&Room) -> Result<T>) -> Result<T> {
        let cache = self.rooms.borrow_mut().get_or_insert_ref(name, Rc::default).clone();
        let room = Room::open(self, name, &cache)?;
        let mut retried = false;
        loop {
            match work(&room) {
                Err(error) if error.is_stale_index() && !std::mem::replace(&mut retried, true) => room.drop_index(),
                result => return result,
            }
        }
    }

    /// Runs `work` in the named room, or else in every room by name, and gathers what it gives.
    /// One unreadable room must not hide the others, so `unreadable` says what to give for it.
    pub(crate) fn in_rooms<T>(
        &self,
        only: Option<&str>,
        mut work: impl FnMut(&Room) -> Result<Option<T>>,
        mut unreadable: impl FnMut(&RoomName, Error) -> Option<T>,
    ) -> Result<Vec<T>> {
        let mut results = Vec::new();
        for name in self.one_or_all_rooms(only)? {
            match self.in_room(&name, &mut work) {
                Err(error) if only.is_some() => return Err(error),
                Err(error) if error.kind == ErrorKind::RoomNotFound => {}
                Err(error) if error.kind == ErrorKind::Storage => results.extend(unreadable(&name, error)),
                result => results.extend(result?),
            }
        }
        Ok(results)
    }

    /// Runs `work` in the named room, of which the agent must be a member, or else in all of its rooms.
    /// Also gives a warning if a room had to be passed over.
    pub(crate) fn in_rooms_of<T>(
        &self,
        agent: &str,
        only: Option<&str>,
        mut work: impl FnMut(&Room) -> Result<T>,
    ) -> Result<(Vec<T>, Option<String>)> {
        let if_member = |room: &Room| match room.has_member(agent)? {
            true => work(room).map(Some),
            false if only.is_some() => Err(Error::not_in_room(agent, room.name)),
            false => Ok(None),
        };
        let mut warning = None;
        let results = self.in_rooms(only, if_member, |name, error| {
            warning = Some(format!("Passed over room '{name}': {}", error.message));
            None
        })?;
        Ok((results, warning))
    }

    /// The name given, or else whatever has the name of a room, be it one or not.
    pub(crate) fn one_or_all_rooms(&self, only: Option<&str>) -> Result<Vec<RoomName>> {
        if let Some(name) = only {
            return Ok(vec![RoomName::parse(name)?]);
        }
        let mut names = self.disk.list(".")?;
        let lower = |byte: u8| byte.to_ascii_lowercase();
        names.sort_unstable_by(|a, b| a.bytes().map(lower).cmp(b.bytes().map(lower)).then(a.cmp(b)));
        Ok(names.iter().filter_map(|name| RoomName::parse(name).ok()).collect())
    }

    pub(crate) fn new_id(&self) -> String {
        let random = u128::from(self.disk.random()) << 64 | u128::from(self.disk.random());
        uuid::Builder::from_random_bytes(random.to_le_bytes()).into_uuid().to_string()
    }
}
