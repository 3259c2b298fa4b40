//! Rooms in a database. The host runs the queries, through the interface in `wit/hosted`.

pub mod remote;

mod encoding;
mod guess;
mod presence;
mod reading;
mod room;
mod room_cache;
mod row_cache;
mod sending;
mod state;
mod writing;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use presence::{PresenceReader, RecentlyAsked};
use remote::{Remote, View};
use room::Snapshot;
use room_cache::RoomCache;
use sending::Sending;
use state::RoomState;

use super::{Creation, Info, Intent, Room, Store};
use crate::model::error::{Error, Kind, Result};
use crate::model::json;
use crate::model::names::RoomName;
use crate::model::presence::{Presence, PresenceEvent};
use crate::model::runtime::Runtime;

/// A write gets this many attempts even after its time-out, because its process may have been paused meanwhile.
const MIN_ATTEMPTS: u64 = 8;
/// The room id under which an agent's presence is stored, since that belongs to no room.
const NO_ROOM: u64 = 0;

type Work<'w> = dyn FnMut(&mut dyn Room) -> Result<()> + 'w;

pub struct Hosted {
    remote: Box<dyn Remote>,
    runtime: Rc<Runtime>,
    rooms: RefCell<RoomCache>,
    sending: RefCell<Option<Sending>>,
    presence: PresenceReader,
    recently_asked: RecentlyAsked,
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
            rooms: RefCell::new(RoomCache::new()),
            sending: RefCell::default(),
            presence: PresenceReader::default(),
            recently_asked: RecentlyAsked::default(),
            presence_error: RefCell::default(),
            up_since_ms: Cell::default(),
        }
    }

    /// Fetches the room's current state in one round trip, which brings only what the cached state lacks.
    fn fetch(&self, name: &RoomName) -> Result<Rc<RoomState>> {
        let mut rooms = self.rooms.borrow_mut();
        if let Some(state) = rooms.take_ahead(name, self.runtime.call_number()) {
            self.presence_error.take();
            return Ok(state);
        }
        let before = rooms.remove(name);
        let view = match self.remote.open(name, before.as_ref().map(|state| state.known))? {
            Some(view) if view.name == **name => view,
            other_case => return Err(Error::room_not_found(name, other_case.as_ref().map(|view| &*view.name))),
        };
        Ok(rooms.put(name, self.take_in(before, view)?))
    }

    /// Brings a state up to date. What was known of presence is then older than the room, and is forgotten.
    fn take_in(&self, before: Option<Rc<RoomState>>, view: View) -> Result<RoomState> {
        self.up_since_ms.set(view.up_since_ms);
        self.forget_presence();
        RoomState::new(before.map(Rc::unwrap_or_clone), view)
    }

    /// Lists an agent's rooms. The caller is about to read each, so the same round trip fetches those that are cached.
    fn rooms_of(&self, member: &str) -> Result<Vec<RoomName>> {
        let mut rooms = self.rooms.borrow_mut();
        rooms.evict_oldest();
        let known = rooms.known_with(member);
        let agents = self.recently_asked.names();
        let memberships = self.remote.rooms_of(member, &known, &agents)?;
        let mut names = Vec::new();
        for (name, view) in memberships.rooms {
            let name = RoomName::parse(&name)?;
            // A view that cannot be taken in must not hide the other rooms. The fetch of its room reports the fault.
            if let Some(view) = view.filter(|view| view.name == *name)
                && let Ok(state) = self.take_in(rooms.remove(&name), view)
            {
                rooms.put_ahead(&name, state, self.runtime.call_number());
            }
            names.push(name);
        }
        self.presence.add(agents, memberships.signs);
        Ok(names)
    }

    /// Runs `work` until no other writer overtakes it.
    fn run(&self, mut snapshot: Snapshot, work: &mut Work) -> Result<()> {
        let name = snapshot.name;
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

    fn set_presence(&self, agent: &str, event: PresenceEvent, now_ms: u64) -> Result<()> {
        self.presence.forget();
        let numbers = match event {
            PresenceEvent::Acted => (Some(now_ms), None, None),
            PresenceEvent::Heartbeat => (None, Some(now_ms), Some(0)),
            PresenceEvent::SignedOff => (None, None, Some(now_ms)),
        };
        Ok(self.remote.set_signs(NO_ROOM, agent, numbers)?)
    }

    fn forget_presence(&self) {
        self.presence.forget();
        self.presence_error.take();
    }

    fn check_presence_was_read(&self) -> Result<()> {
        self.presence_error.take().map_or(Ok(()), Err)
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
        match member {
            Some(member) => self.rooms_of(member),
            None => self.remote.list_rooms()?.iter().map(|name| RoomName::parse(name)).collect(),
        }
    }

    fn open(&self, name: &RoomName, _: Intent, work: &mut Work) -> Result<()> {
        self.run(Snapshot::open(self, name)?, work)
    }

    fn open_to_send(&self, name: &RoomName, work: &mut Work) -> Result<()> {
        self.send(name, work)
    }

    fn presence(&self, agent: &str) -> Presence {
        // A call that has already written cannot fail any more, so the guess must be one that takes nothing from anyone.
        let presumed_alive = || Presence { acted_ms: self.runtime.now_ms(), ..Presence::default() };
        if self.presence_error.borrow().is_some() {
            return presumed_alive();
        }
        self.recently_asked.note(agent);
        let rooms = self.rooms.borrow();
        // The most recently used room is the one that the current call is about.
        let members = rooms.most_recent().map(|state| &state.members);
        match self.presence.get(&*self.remote, NO_ROOM, agent, members) {
            Ok((acted_ms, beat_ms, signed_off_ms)) => Presence { acted_ms, beat_ms, signed_off_ms },
            Err(error) => {
                self.presence_error.replace(Some(error));
                presumed_alive()
            }
        }
    }

    fn record_presence(&self, agent: &str, event: PresenceEvent, now_ms: u64) -> Result<()> {
        if let (PresenceEvent::Acted, Some(sending)) = (event, &mut *self.sending.borrow_mut()) {
            sending.activity = Some((agent.into(), now_ms));
            return Ok(());
        }
        self.set_presence(agent, event, now_ms)
    }

    fn up_since_ms(&self) -> Option<u64> {
        Some(self.up_since_ms.get())
    }
}
