//! A view of a store that shows only some of its rooms, as for a token that is limited to them.
//!
//! Every rule reaches rooms through this view, so no rule can reveal that other rooms exist.

use super::{Creation, Info, Intent, Room, Store};
use crate::model::error::{Error, Result};
use crate::model::names::RoomName;
use crate::model::presence::{Presence, PresenceEvent};

pub struct Limited {
    pub whole: Box<dyn Store>,
    pub rooms: Vec<RoomName>,
}

impl Limited {
    /// Letter case is ignored, because the store's errors name a room whose name differs only in case.
    fn allows(&self, name: &RoomName) -> bool {
        self.rooms.iter().any(|room| room.eq_ignore_ascii_case(name))
    }

    fn require_visible(&self, name: &RoomName) -> Result<()> {
        if self.allows(name) { Ok(()) } else { Err(Error::room_not_found(name, None)) }
    }

    fn cannot_create(&self) -> Error {
        let rooms = Vec::from_iter(self.rooms.iter().map(|room| &**room)).join(", ");
        Error::forbidden(format!("You can create only these rooms: {rooms}."))
    }
}

impl Store for Limited {
    fn create(&self, name: &RoomName, info: &Info) -> Result<Creation> {
        if self.allows(name) { self.whole.create(name, info) } else { Err(self.cannot_create()) }
    }

    fn delete(&self, name: &RoomName) -> Result<()> {
        self.require_visible(name)?;
        self.whole.delete(name)
    }

    fn adopt(&self, _: &[u8]) -> Result<()> {
        Err(self.cannot_create())
    }

    fn list(&self, member: Option<&str>) -> Result<Vec<RoomName>> {
        Ok(self.whole.list(member)?.into_iter().filter(|name| self.allows(name)).collect())
    }

    fn open(&self, name: &RoomName, intent: Intent, work: &mut dyn FnMut(&mut dyn Room) -> Result<()>) -> Result<()> {
        self.require_visible(name)?;
        self.whole.open(name, intent, work)
    }

    fn open_to_send(&self, name: &RoomName, work: &mut dyn FnMut(&mut dyn Room) -> Result<()>) -> Result<()> {
        self.require_visible(name)?;
        self.whole.open_to_send(name, work)
    }

    fn presence(&self, agent: &str) -> Presence {
        self.whole.presence(agent)
    }

    fn record_presence(&self, agent: &str, event: PresenceEvent, now_ms: u64) -> Result<()> {
        self.whole.record_presence(agent, event, now_ms)
    }

    fn up_since_ms(&self) -> Option<u64> {
        self.whole.up_since_ms()
    }
}
