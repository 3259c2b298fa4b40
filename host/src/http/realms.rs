//! What a request can reach. Handlers have no other way to any room.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::mcp::Sessions;
use crate::Rooms;

/// The rooms of some tokens, with sessions of their own, so that no token can use a session that reaches more.
pub struct Realm {
    pub rooms: Rooms,
    pub sessions: Sessions,
}

pub struct Realms {
    all: Rooms,
    /// By the names of their rooms, which are none for all.
    in_use: Mutex<HashMap<Vec<String>, Arc<Realm>>>,
}

/// Beyond this many, those without a request or a session are let go.
const KEPT: usize = 64;

impl Realms {
    pub fn new(all: Rooms) -> Self {
        Self { all, in_use: Mutex::default() }
    }

    pub fn of(&self, names: Vec<String>) -> Arc<Realm> {
        let mut realms = self.in_use.lock().expect("nothing panics under this lock");
        if realms.len() >= KEPT && !realms.contains_key(&names) {
            realms.retain(|_, realm| Arc::strong_count(realm) > 1 || realm.sessions.has_any());
        }
        let make = |names: &Vec<String>| {
            let rooms = if names.is_empty() { self.all.clone() } else { self.all.only(names) };
            Arc::new(Realm { sessions: Sessions::new(rooms.clone()), rooms })
        };
        realms.entry(names).or_insert_with_key(make).clone()
    }
}
