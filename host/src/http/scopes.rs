//! The rooms that a request can reach. Handlers have no other way to any room.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::sessions::Sessions;
use crate::Rooms;

/// Once there are this many scopes, those that have no open request and no session are dropped.
const MAX_CACHED_SCOPES: usize = 64;

/// Shared by all tokens that are limited to the same rooms. Each scope has its own MCP sessions, so that no token can
/// use a session that reaches more rooms than the token does.
pub struct TokenScope {
    pub rooms: Rooms,
    pub sessions: Sessions,
    /// Whether only some rooms exist in it.
    pub is_limited: bool,
}

pub struct TokenScopes {
    all_rooms: Rooms,
    by_room_names: Mutex<HashMap<Vec<String>, Arc<TokenScope>>>,
}

impl TokenScopes {
    pub fn new(all_rooms: Rooms) -> Self {
        Self { all_rooms, by_room_names: Mutex::default() }
    }

    /// The scope of a token that is limited to these rooms. With no names, it is the scope of all rooms.
    pub fn get(&self, room_names: Vec<String>) -> Arc<TokenScope> {
        let mut scopes = self.by_room_names.lock().expect("nothing panics under this lock");
        if let Some(scope) = scopes.get(&room_names) {
            return scope.clone();
        }
        if scopes.len() >= MAX_CACHED_SCOPES {
            scopes.retain(|_, scope| Arc::strong_count(scope) > 1 || scope.sessions.has_any());
        }
        let rooms = if room_names.is_empty() { self.all_rooms.clone() } else { self.all_rooms.only(&room_names) };
        let scope =
            Arc::new(TokenScope { sessions: Sessions::new(rooms.clone()), rooms, is_limited: !room_names.is_empty() });
        scopes.insert(room_names, scope.clone());
        scope
    }
}
