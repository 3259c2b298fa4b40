//! The states of the rooms that an instance has used most recently.

use std::collections::HashSet;
use std::rc::Rc;

use lru::LruCache;

use super::remote::Known;
use super::state::RoomState;
use crate::model::names::RoomName;

const MAX_ROOMS: usize = 256;
const MAX_BYTES: usize = 16 << 20;

pub struct RoomCache {
    states: LruCache<RoomName, Rc<RoomState>>,
    /// The rooms whose states came with the answer to another question, and have not been opened since.
    fetched_ahead: HashSet<RoomName>,
    /// The call in which they came. To any later call they are out of date.
    call_number: u64,
}

impl RoomCache {
    pub fn new() -> Self {
        Self { states: LruCache::unbounded(), fetched_ahead: HashSet::new(), call_number: 0 }
    }

    /// The room as it was last seen, however long ago that is.
    pub fn remembered(&mut self, name: &RoomName) -> Option<Rc<RoomState>> {
        self.states.get(name).cloned()
    }

    pub fn most_recent(&self) -> Option<&RoomState> {
        self.states.peek_mru().map(|(_, state)| &**state)
    }

    /// The versions of the rooms that an agent is known to have been in.
    pub fn known_with(&self, member: &str) -> Vec<Known> {
        let states = self.states.iter().map(|(_, state)| state);
        states.filter(|state| state.members.contains_key(member)).map(|state| state.known).collect()
    }

    pub fn remove(&mut self, name: &RoomName) -> Option<Rc<RoomState>> {
        self.fetched_ahead.remove(name);
        self.states.pop(name)
    }

    pub fn put(&mut self, name: &RoomName, state: RoomState) -> Rc<RoomState> {
        self.evict_oldest();
        let state = Rc::new(state);
        self.states.put(name.clone(), state.clone());
        state
    }

    /// Stores a state that may stand in for the next fetch of its room, if that is in the same call.
    pub fn put_ahead(&mut self, name: &RoomName, state: RoomState, call_number: u64) {
        if self.call_number != call_number {
            self.fetched_ahead.clear();
            self.call_number = call_number;
        }
        self.fetched_ahead.insert(name.clone());
        self.states.put(name.clone(), state.into());
    }

    pub fn take_ahead(&mut self, name: &RoomName, call_number: u64) -> Option<Rc<RoomState>> {
        let is_current = self.fetched_ahead.remove(name) && self.call_number == call_number;
        if is_current { self.remembered(name) } else { None }
    }

    /// Drops the least recently used rooms until the rest are within both limits.
    pub fn evict_oldest(&mut self) {
        let mut bytes = 0;
        let mut kept = 0;
        for (_, state) in self.states.iter().take(MAX_ROOMS) {
            bytes += state.bytes();
            if bytes >= MAX_BYTES {
                break;
            }
            kept += 1;
        }
        while self.states.len() > kept {
            self.states.pop_lru();
        }
    }
}
