//! A cache of which rooms each agent is in, so that an agent need not open every room to find its own.
//!
//! A cached list carries a *stamp*, and is valid while the stamp stays the same. The stamp changes when a room is
//! created or deleted, and when the agent joins one. To show joins, the file `.joined` is an array of 64-bit words,
//! and a join writes a random number to the word that the agent's name hashes to.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::log::Folder;
use super::log::disk::Access;
use super::presence::agent_file;
use crate::model::error::Result;
use crate::model::json;

/// Hosts watch this file while an agent waits on all its rooms, to learn that it has joined another.
const JOINED: &str = ".joined";
const DIR: &str = ".memberships";
const AGENT_WORDS: u64 = 255;
const WORD_BYTES: u64 = 8;
/// A list expires even if its stamp is unchanged, because a process may have died between joining a room and
/// updating `.joined`, and a person may have edited a room's members.
const MAX_AGE_MS: u64 = 60_000;
/// No list is cached this soon after a room has appeared, because its files may still be being copied in.
const NEW_ROOM_MS: u64 = 1000;

#[derive(Deserialize, Serialize)]
struct Listing {
    stamp: [u64; 2],
    made_ms: u64,
    rooms: Vec<String>,
}

fn word_of(agent: &str) -> u64 {
    xxh3_64(agent.as_bytes()) % AGENT_WORDS
}

/// Invalidates the agent's cached list, and wakes the hosts that watch `.joined`.
pub fn note_join(root: Folder, agent: &str) {
    let new_word = root.runtime.random().to_le_bytes();
    let offset = word_of(agent) * WORD_BYTES;
    let _ = root.disk.open(JOINED, Access::Write).and_then(|file| file.write_fully(offset, &new_word));
}

/// Returns `None` if the agent's rooms could change without changing the stamp.
fn stamp(root: Folder, agent: &str) -> Option<[u64; 2]> {
    let file_bytes = AGENT_WORDS * WORD_BYTES;
    let words = root.disk.open(JOINED, Access::Read).ok()?.read_fully(0, file_bytes as usize).ok()?;
    let word = |at: u64| words.as_chunks().0.get(at as usize).copied().map_or(0, u64::from_le_bytes);
    let rooms_changed_ns = root.disk.stat(".").ok()?.modified_ns;
    let has_new_room = root.runtime.now_ms().abs_diff(rooms_changed_ns / 1_000_000) <= NEW_ROOM_MS;
    if has_new_room {
        return None;
    }
    Some([word(word_of(agent)), rooms_changed_ns])
}

/// The agent's cached list, if it is still valid.
pub fn read_cached(root: Folder, agent: &str) -> Option<Vec<String>> {
    let listing: Listing = root.disk.read_json(&agent_file(DIR, agent)).ok()??;
    let is_recent = root.runtime.now_ms().abs_diff(listing.made_ms) < MAX_AGE_MS;
    (is_recent && stamp(root, agent) == Some(listing.stamp)).then_some(listing.rooms)
}

/// Caches the list that `find` returns. The stamp is taken first, so a join during `find` invalidates the list.
pub fn find_and_cache(root: Folder, agent: &str, find: impl FnOnce() -> Result<Vec<String>>) -> Result<Vec<String>> {
    let _ = root.disk.create_dir(DIR);

    let stamp = stamp(root, agent);
    let made_ms = root.runtime.now_ms();
    let rooms = find()?;
    if let Some(stamp) = stamp {
        let path = agent_file(DIR, agent);
        let listing = Listing { stamp, made_ms, rooms: rooms.clone() };
        // The write need not be atomic: a half-written list does not parse, and its reader makes a new one.
        root.disk.discard(&path);
        let _ = root.disk.create_file(&path, &json::line(&listing), false);
    }
    Ok(rooms)
}
