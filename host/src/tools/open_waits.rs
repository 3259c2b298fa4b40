//! Ending a wait for messages when a newer one replaces it.

use std::sync::{Arc, Mutex, Weak};

use tokio_util::sync::CancellationToken;

use crate::types::UnreadQuery;

/// The running waits of one connection. A client may give up on a wait without cancelling it, and then wait again.
/// The older wait would then take messages that nobody sees.
#[derive(Default)]
pub struct OpenWaits(Mutex<Vec<Weak<OpenWait>>>);

pub struct OpenWait {
    query: UnreadQuery,
    /// Cancelled when the wait is abandoned or replaced.
    pub ended: CancellationToken,
}

impl OpenWaits {
    /// Registers a wait until the result is dropped, and ends the older waits that it replaces.
    pub fn open(&self, query: &UnreadQuery, abandoned: &CancellationToken) -> Arc<OpenWait> {
        let mut waits = self.0.lock().expect("nothing panics under this lock");
        waits.retain(|wait| wait.strong_count() > 0);
        for older in waits.iter().filter_map(Weak::upgrade) {
            if replaces(query, &older.query) {
                older.ended.cancel();
            }
        }
        let open = Arc::new(OpenWait { query: query.clone(), ended: abandoned.child_token() });
        waits.push(Arc::downgrade(&open));
        open
    }
}

/// Whether `newer` takes every message that `older` would.
fn replaces(newer: &UnreadQuery, older: &UnreadQuery) -> bool {
    let covers_room = newer.room_name.is_none() || newer.room_name == older.room_name;
    let covers_filter = Filter::of(newer) == Filter::Everything || Filter::of(newer) == Filter::of(older);
    newer.agent_name == older.agent_name && covers_room && covers_filter
}

#[derive(PartialEq)]
enum Filter<'a> {
    Everything,
    Mentions,
    RepliesTo(&'a str),
}

impl<'a> Filter<'a> {
    fn of(query: &'a UnreadQuery) -> Self {
        match &query.reply_to {
            Some(message) => Self::RepliesTo(message),
            None if query.mentions_only == Some(true) => Self::Mentions,
            None => Self::Everything,
        }
    }
}
