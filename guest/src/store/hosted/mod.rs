//! Rooms in a database. The host runs the queries, through the interface in `wit/hosted`.

pub mod remote;

mod encoding;
mod presence;
mod reading;
mod room;
mod row_cache;
mod state;
mod writing;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use lru::LruCache;
use presence::PresenceReader;
use remote::Remote;
use room::Snapshot;
use state::RoomState;

use super::{Creation, Info, Intent, Room, Store};
use crate::model::error::{Error, Kind, Result};
use crate::model::json;
use crate::model::names::RoomName;
use crate::model::presence::{Presence, PresenceEvent};
use crate::model::runtime::Runtime;

const CACHED_ROOMS: usize = 256;
const CACHED_BYTES: usize = 16 << 20;
/// A write gets this many attempts even after its time-out, because its process may have been paused meanwhile.
const MIN_ATTEMPTS: u64 = 8;
/// The room id under which an agent's presence is stored, since that belongs to no room.
const NO_ROOM: u64 = 0;

pub struct Hosted {
    remote: Box<dyn Remote>,
    runtime: Rc<Runtime>,
    rooms: RefCell<LruCache<RoomName, Rc<RoomState>>>,
    presence: PresenceReader,
    /// Set if reading an agent's presence failed since the room was last fetched. The call must then fail rather than
    /// answer or write on a guess.
    presence_error: RefCell<Option<Error>>,
    up_since_ms: Cell<u64>,
}

impl Hosted {
    pub fn new(remote: Box<dyn Remote>, runtime: Rc<Runtime>) -> Self {
        Self {
            remote,
            runtime,
            rooms: RefCell::new(LruCache::unbounded()),
            presence: PresenceReader::default(),
            presence_error: RefCell::default(),
            up_since_ms: Cell::default(),
        }
    }

    /// Fetches the room's current state in one round trip, which brings only what the cached state lacks.
    fn fetch(&self, name: &RoomName) -> Result<Rc<RoomState>> {
        let mut rooms = self.rooms.borrow_mut();
        let before = rooms.pop(name).map(Rc::unwrap_or_clone);
        let view = match self.remote.open(name, before.as_ref().map(|state| state.known))? {
            Some(view) if view.name == **name => view,
            other_case => return Err(Error::room_not_found(name, other_case.as_ref().map(|view| &*view.name))),
        };
        self.up_since_ms.set(view.up_since_ms);
        self.presence.forget();
        self.presence_error.take();
        let state = Rc::new(RoomState::new(before, view)?);
        evict_oldest(&mut rooms);
        rooms.put(name.clone(), state.clone());
        Ok(state)
    }

    fn check_presence_was_read(&self) -> Result<()> {
        self.presence_error.take().map_or(Ok(()), Err)
    }
}

/// Drops the least recently used rooms until the rest are within both limits.
fn evict_oldest(rooms: &mut LruCache<RoomName, Rc<RoomState>>) {
    let mut bytes = 0;
    let mut kept = 0;
    for (_, state) in rooms.iter().take(CACHED_ROOMS) {
        bytes += state.bytes();
        if bytes >= CACHED_BYTES {
            break;
        }
        kept += 1;
    }
    while rooms.len() > kept {
        rooms.pop_lru();
    }
}

impl Store for Hosted {
    fn create(&self, name: &RoomName, info: &Info) -> Result<Creation> {
        Ok(self.remote.create(name, &json::line(info))?.map_or(Creation::Made, Creation::Taken))
    }

    fn delete(&self, name: &RoomName) -> Result<()> {
        let was_there = self.remote.delete(Snapshot::open(self, name)?.id)?;
        if was_there { Ok(()) } else { Err(Error::room_not_found(name, None)) }
    }

    fn adopt(&self, _: &[u8]) -> Result<()> {
        Err(Error::validation(
            "rooms.json cannot be adopted into a database. Open its directory first, and then run: agent-rooms copy",
        ))
    }

    fn list(&self, member: Option<&str>) -> Result<Vec<RoomName>> {
        self.remote.list_rooms(member)?.iter().map(|name| RoomName::parse(name)).collect()
    }

    fn open(&self, name: &RoomName, _: Intent, work: &mut dyn FnMut(&mut dyn Room) -> Result<()>) -> Result<()> {
        let mut snapshot = Snapshot::open(self, name)?;
        let started_ms = self.runtime.now_ms();
        let mut conflicts = 0;
        loop {
            match work(&mut snapshot) {
                Err(error) if error.kind == Kind::Overtaken => conflicts += 1,
                // A refusal may rest on the guess as much as a result may.
                outcome if !snapshot.has_written => return self.check_presence_was_read().and(outcome),
                outcome => return outcome,
            }
            let waited_ms = self.runtime.now_ms().saturating_sub(started_ms);
            if waited_ms > self.runtime.settings.lock_timeout_ms && conflicts >= MIN_ATTEMPTS {
                let why = format!("other writers kept room '{name}' busy for {waited_ms} ms");
                return Err(Error::storage(format!("{why}; nothing was written, try again")));
            }
            // Wait for a random time, so that the writer with the fastest connection does not win every race.
            for _ in 0..self.runtime.random() % conflicts.min(MIN_ATTEMPTS) {
                self.runtime.pause();
            }
            snapshot.end();
        }
    }

    fn presence(&self, agent: &str) -> Presence {
        // A call that has already written cannot fail any more, so the guess must be one that takes nothing from anyone.
        let presumed_alive = || Presence { acted_ms: self.runtime.now_ms(), ..Presence::default() };
        if self.presence_error.borrow().is_some() {
            return presumed_alive();
        }
        let rooms = self.rooms.borrow();
        // The most recently used room is the one that the current call is about.
        let members = rooms.peek_mru().map(|(_, state)| &state.members);
        match self.presence.get(&*self.remote, NO_ROOM, agent, members) {
            Ok((acted_ms, beat_ms, signed_off_ms)) => Presence { acted_ms, beat_ms, signed_off_ms },
            Err(error) => {
                self.presence_error.replace(Some(error));
                presumed_alive()
            }
        }
    }

    fn record_presence(&self, agent: &str, event: PresenceEvent, now_ms: u64) -> Result<()> {
        self.presence.forget();
        let numbers = match event {
            PresenceEvent::Acted => (Some(now_ms), None, None),
            PresenceEvent::Heartbeat => (None, Some(now_ms), Some(0)),
            PresenceEvent::SignedOff => (None, None, Some(now_ms)),
        };
        Ok(self.remote.set_signs(NO_ROOM, agent, numbers)?)
    }

    fn up_since_ms(&self) -> Option<u64> {
        Some(self.up_since_ms.get())
    }
}
