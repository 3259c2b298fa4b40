//! A store in which only some rooms exist. Every rule reaches rooms through it, so none can tell of another.

use super::{Creation, Info, Intent, Room, Store};
use crate::model::error::{Error, Result};
use crate::model::names::RoomName;
use crate::model::presence::{Presence, Sign};

pub struct Limited {
    pub whole: Box<dyn Store>,
    pub rooms: Vec<RoomName>,
}

impl Limited {
    /// In any letter case, because errors name the room that differs by no more.
    fn has(&self, name: &RoomName) -> bool {
        self.rooms.iter().any(|room| room.eq_ignore_ascii_case(name))
    }

    fn find(&self, name: &RoomName) -> Result<()> {
        self.has(name).then_some(()).ok_or_else(|| Error::room_not_found(name, None))
    }

    fn refusal(&self) -> Error {
        let rooms = Vec::from_iter(self.rooms.iter().map(|room| &**room)).join(", ");
        Error::forbidden(format!("You can create no room but your own: {rooms}."))
    }
}

impl Store for Limited {
    fn create(&self, name: &RoomName, info: &Info) -> Result<Creation> {
        if self.has(name) { self.whole.create(name, info) } else { Err(self.refusal()) }
    }

    fn delete(&self, name: &RoomName) -> Result<()> {
        self.find(name).and_then(|()| self.whole.delete(name))
    }

    fn adopt(&self, _: &[u8]) -> Result<()> {
        Err(self.refusal())
    }

    fn list(&self, member: Option<&str>) -> Result<Vec<RoomName>> {
        Ok(self.whole.list(member)?.into_iter().filter(|name| self.has(name)).collect())
    }

    fn open(&self, name: &RoomName, intent: Intent, work: &mut dyn FnMut(&mut dyn Room) -> Result<()>) -> Result<()> {
        self.find(name).and_then(|()| self.whole.open(name, intent, work))
    }

    fn presence(&self, agent: &str) -> Presence {
        self.whole.presence(agent)
    }

    fn sign(&self, agent: &str, sign: Sign, now_ms: u64) -> Result<()> {
        self.whole.sign(agent, sign, now_ms)
    }

    fn up_since_ms(&self) -> Option<u64> {
        self.whole.up_since_ms()
    }
}
