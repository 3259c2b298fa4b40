//! What every rule starts from: a store, the runtime, and what is remembered between calls.

use std::cell::RefCell;
use std::rc::Rc;

use super::delivery::UnreadCountCache;
use super::presence::PresenceCache;
use super::search::Search;
use super::tasks::Plans;
use super::transfer::Renumbering;
use crate::model::error::{Error, Kind, Result};
use crate::model::names::RoomName;
use crate::model::runtime::Runtime;
use crate::model::settings::Settings;
use crate::store::limited::Limited;
use crate::store::{Intent, Room, Store};

pub struct Context {
    pub runtime: Rc<Runtime>,
    pub store: Box<dyn Store>,
    pub(super) presence_cache: PresenceCache,
    pub(super) unread_counts: UnreadCountCache,
    pub(super) plans: Plans,
    /// Searches that ran out of time in one call, and that a later call may continue.
    pub(super) searches: RefCell<Vec<Search>>,
    /// How the import that is under way has renumbered its messages so far.
    pub(super) renumbering: RefCell<Renumbering>,
}

impl Context {
    pub fn new(runtime: Rc<Runtime>, store: Box<dyn Store>) -> Self {
        let store = match runtime.settings.only_rooms.clone() {
            Some(rooms) => Box::new(Limited { whole: store, rooms }),
            None => store,
        };
        Self {
            runtime,
            store,
            presence_cache: PresenceCache::default(),
            unread_counts: UnreadCountCache::default(),
            plans: Default::default(),
            searches: RefCell::default(),
            renumbering: RefCell::default(),
        }
    }

    pub(super) fn settings(&self) -> &Settings {
        &self.runtime.settings
    }

    /// False for a token that is limited to some rooms.
    pub(super) fn sees_all_rooms(&self) -> bool {
        self.settings().only_rooms.is_none()
    }

    pub(super) fn now_ms(&self) -> u64 {
        self.runtime.now_ms()
    }

    /// `work` may run several times, and cannot commit.
    pub(super) fn read<T>(&self, name: &RoomName, mut work: impl FnMut(&dyn Room) -> Result<T>) -> Result<T> {
        self.open(name, Intent::Read, |room| work(room))
    }

    /// `work` runs again whenever another writer gets in before its commit.
    pub(super) fn write<T>(&self, name: &RoomName, work: impl FnMut(&mut dyn Room) -> Result<T>) -> Result<T> {
        self.open(name, Intent::Write, work)
    }

    /// Like [`Self::write`], within the limits of [`Store::open_to_send`].
    pub(super) fn send<T>(&self, name: &RoomName, mut work: impl FnMut(&mut dyn Room) -> Result<T>) -> Result<T> {
        let mut outcome = None;
        self.store.open_to_send(name, &mut |room| work(room).map(|value| outcome = Some(value)))?;
        Ok(outcome.expect("a store succeeds only if the work did"))
    }

    pub(super) fn open<T>(
        &self,
        name: &RoomName,
        intent: Intent,
        mut work: impl FnMut(&mut dyn Room) -> Result<T>,
    ) -> Result<T> {
        let mut outcome = None;
        self.store.open(name, intent, &mut |room| work(room).map(|value| outcome = Some(value)))?;
        Ok(outcome.expect("a store succeeds only if the work did"))
    }

    /// The name given, or else every room that `member` may be in.
    pub(super) fn one_or_all_rooms(&self, only: Option<&str>, member: Option<&str>) -> Result<Vec<RoomName>> {
        match only {
            Some(name) => Ok(vec![RoomName::parse(name)?]),
            None => self.store.list(member),
        }
    }

    /// Runs `work` in the named room, of which the agent must be a member, or else in all of its rooms, and hands
    /// each result to `gather`. Gives a warning if a room had to be passed over.
    pub(super) fn read_rooms_of<T>(
        &self,
        agent: &str,
        only: Option<&str>,
        mut work: impl FnMut(&dyn Room) -> Result<T>,
        mut gather: impl FnMut(RoomName, T),
    ) -> Result<Option<String>> {
        let mut warning = None;
        for name in self.one_or_all_rooms(only, Some(agent))? {
            let outcome =
                self.read(&name, |room| if room.has_member(agent)? { work(room).map(Some) } else { Ok(None) });
            match RoomOutcome::classify(only, outcome)? {
                RoomOutcome::Read(Some(value)) => gather(name, value),
                RoomOutcome::Read(None) if only.is_some() => return Err(Error::not_in_room(agent, name)),
                RoomOutcome::Read(None) | RoomOutcome::Gone => {}
                RoomOutcome::Unreadable(why) => warning = Some(format!("Passed over room '{name}': {why}")),
            }
        }
        Ok(warning)
    }
}

/// The result of reading one room in a call that covers many. One unreadable room must not hide the others.
pub(super) enum RoomOutcome<T> {
    Read(T),
    Gone,
    Unreadable(String),
}

impl<T> RoomOutcome<T> {
    /// Classifies the result of a read. If the call is about `only` one room, any error fails the call.
    pub fn classify(only: Option<&str>, outcome: Result<T>) -> Result<Self> {
        match outcome {
            Err(error) if only.is_none() && error.kind == Kind::RoomNotFound => Ok(Self::Gone),
            Err(error) if only.is_none() && error.is_storage_failure() => Ok(Self::Unreadable(error.message)),
            outcome => outcome.map(Self::Read),
        }
    }
}
