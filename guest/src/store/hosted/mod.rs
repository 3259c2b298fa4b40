//! Rooms in a database, which the host reaches for us through `wit/hosted`.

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
use presence::Signs;
use remote::Remote;
use room::Moment;
use state::Seen;

use super::{Creation, Info, Intent, Room, Store};
use crate::model::error::{Error, Kind, Result};
use crate::model::json;
use crate::model::names::RoomName;
use crate::model::presence::{Presence, Sign};
use crate::model::runtime::Runtime;

const CACHED_ROOMS: usize = 256;
const CACHED_BYTES: usize = 16 << 20;
/// A process that was paused past its timeout still gets a fair try.
const MIN_ATTEMPTS: u64 = 8;
/// Where the signs of life are, which belong to no room.
const NO_ROOM: u64 = 0;

pub struct Hosted {
    remote: Box<dyn Remote>,
    runtime: Rc<Runtime>,
    rooms: RefCell<LruCache<RoomName, Rc<Seen>>>,
    presence: Signs,
    /// Why a sign of life could not be read since the last look. Its agent then seems gone, so nothing is written.
    unread_sign: RefCell<Option<Error>>,
    up_since_ms: Cell<u64>,
}

impl Hosted {
    pub fn new(remote: Box<dyn Remote>, runtime: Rc<Runtime>) -> Self {
        let (presence, unread_sign, up_since_ms) = Default::default();
        Self { remote, runtime, rooms: RefCell::new(LruCache::unbounded()), presence, unread_sign, up_since_ms }
    }

    /// The room as it is now, in one round trip.
    fn look(&self, name: &RoomName) -> Result<Rc<Seen>> {
        let mut rooms = self.rooms.borrow_mut();
        let before = rooms.pop(name).map(Rc::unwrap_or_clone);
        let view = match self.remote.open(name, before.as_ref().map(|seen| seen.known))? {
            Some(view) if view.name == **name => view,
            twin => return Err(Error::room_not_found(name, twin.as_ref().map(|twin| &*twin.name))),
        };
        self.up_since_ms.set(view.up_since_ms);
        self.presence.forget();
        self.unread_sign.take();
        let (seen, mut bytes) = (Rc::new(Seen::new(before, view)?), 0);
        let fits = |(_, other): &(_, &Rc<Seen>)| {
            bytes += other.bytes();
            bytes < CACHED_BYTES
        };
        for _ in rooms.iter().take(CACHED_ROOMS).take_while(fits).count()..rooms.len() {
            rooms.pop_lru();
        }
        rooms.put(name.clone(), seen.clone());
        Ok(seen)
    }

    fn require_signs(&self) -> Result<()> {
        self.unread_sign.take().map_or(Ok(()), Err)
    }
}

impl Store for Hosted {
    fn create(&self, name: &RoomName, info: &Info) -> Result<Creation> {
        Ok(self.remote.create(name, &json::line(info))?.map_or(Creation::Made, Creation::Taken))
    }

    fn delete(&self, name: &RoomName) -> Result<()> {
        let was_there = self.remote.delete(Moment::open(self, name)?.id)?;
        was_there.then_some(()).ok_or_else(|| Error::room_not_found(name, None))
    }

    fn adopt(&self, _: &[u8]) -> Result<()> {
        Err(Error::validation(
            "a database adopts no rooms.json; open its directory, and copy that with: agent-rooms copy",
        ))
    }

    fn list(&self, member: Option<&str>) -> Result<Vec<RoomName>> {
        self.remote.list_rooms(member)?.iter().map(|name| RoomName::parse(name)).collect()
    }

    fn open(&self, name: &RoomName, _: Intent, work: &mut dyn FnMut(&mut dyn Room) -> Result<()>) -> Result<()> {
        let (mut moment, started_ms, mut losses) = (Moment::open(self, name)?, self.runtime.now_ms(), 0);
        loop {
            match work(&mut moment) {
                Err(error) if error.kind == Kind::Overtaken => losses += 1,
                Ok(()) if !moment.has_written => return self.require_signs(),
                outcome => return outcome,
            }
            let waited_ms = self.runtime.now_ms().saturating_sub(started_ms);
            if waited_ms > self.runtime.settings.lock_timeout_ms && losses >= MIN_ATTEMPTS {
                let why = format!("other writers kept room '{name}' busy for {waited_ms} ms");
                return Err(Error::storage(format!("{why}; nothing was written, try again")));
            }
            // At random, so that the nearest writer does not win every time.
            (0..self.runtime.random() % losses.min(MIN_ATTEMPTS)).for_each(|_| self.runtime.pause());
            moment.end();
        }
    }

    fn presence(&self, agent: &str) -> Presence {
        if self.unread_sign.borrow().is_some() {
            return Presence::default();
        }
        let rooms = self.rooms.borrow();
        let signs = self.presence.get(&*self.remote, NO_ROOM, agent, rooms.peek_mru().map(|(_, seen)| &seen.members));
        let (acted_ms, beat_ms, signed_off_ms) =
            signs.map_err(|error| self.unread_sign.replace(Some(error))).unwrap_or_default();
        Presence { acted_ms, beat_ms, signed_off_ms }
    }

    fn sign(&self, agent: &str, sign: Sign, now_ms: u64) -> Result<()> {
        self.presence.forget();
        let numbers = match sign {
            Sign::Acted => (Some(now_ms), None, None),
            Sign::Beat => (None, Some(now_ms), Some(0)),
            Sign::SignedOff => (None, None, Some(now_ms)),
        };
        Ok(self.remote.set_signs(NO_ROOM, agent, numbers)?)
    }

    fn up_since_ms(&self) -> Option<u64> {
        Some(self.up_since_ms.get())
    }
}
