//! Which rooms an agent is in, remembered so that among many rooms it pays only for its own.
//!
//! A list holds until `.joined` or the directory of rooms says otherwise. Our joins change a word of `.joined`
//! that stands for the agent. The first release writes a newline over the first word, which stands for everyone.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::log::Folder;
use super::log::disk::Access;
use super::presence::agent_file;
use crate::model::error::Result;
use crate::model::json;

/// Hosts that wait on all of an agent's rooms watch it.
const JOINED: &str = ".joined";
const DIR: &str = ".memberships";
const WORDS: u64 = 255;
/// Catches a joiner that died before it said so, and a roster that was edited by hand.
const TRUSTED_MS: u64 = 60_000;
/// A room that has only just appeared may still be being copied.
const SETTLED_MS: u64 = 1000;

#[derive(Deserialize, Serialize)]
struct Listing {
    stamp: [u64; 3],
    made_ms: u64,
    rooms: Vec<String>,
}

fn word_of(agent: &str) -> u64 {
    1 + xxh3_64(agent.as_bytes()) % WORDS
}

pub fn note_join(root: Folder, agent: &str) {
    let change = root.runtime.random().to_le_bytes();
    let _ = root.disk.open(JOINED, Access::Write).and_then(|file| file.write_fully(word_of(agent) * 8, &change));
}

/// `None` if a join could go unnoticed.
fn stamp(root: Folder, agent: &str) -> Option<[u64; 3]> {
    let words = root.disk.open(JOINED, Access::Read).ok()?.read_fully(0, 8 * (WORDS as usize + 1)).ok()?;
    let word = |at: u64| words.as_chunks().0.get(at as usize).copied().map_or(0, u64::from_le_bytes);
    let changed_ns = root.disk.stat(".").ok()?.modified_ns;
    let is_settled = root.runtime.now_ms().abs_diff(changed_ns / 1_000_000) > SETTLED_MS;
    (words.first() != Some(&b'\n') && is_settled).then(|| [word(0), word(word_of(agent)), changed_ns])
}

pub fn recall(root: Folder, agent: &str) -> Option<Vec<String>> {
    let listing: Listing = root.disk.read_json(&agent_file(DIR, agent)).ok()??;
    let is_recent = root.runtime.now_ms().abs_diff(listing.made_ms) < TRUSTED_MS;
    (is_recent && stamp(root, agent) == Some(listing.stamp)).then_some(listing.rooms)
}

/// Keeps what `find` gives, as of before it began.
pub fn remember(root: Folder, agent: &str, find: impl FnOnce() -> Result<Vec<String>>) -> Result<Vec<String>> {
    let _ = root.disk.create_dir(DIR);
    if let Ok(file) = root.disk.open(JOINED, Access::Write)
        && file.read(0, 1).is_ok_and(|first| first == b"\n")
    {
        let _ = file.write_fully(0, &(root.runtime.random() << 8).to_le_bytes());
    }
    let (stamp, made_ms) = (stamp(root, agent), root.runtime.now_ms());
    let rooms = find()?;
    if let Some(stamp) = stamp {
        let (path, listing) = (agent_file(DIR, agent), Listing { stamp, made_ms, rooms: rooms.clone() });
        // One that is read half written does not parse, and is made again.
        root.disk.discard(&path);
        let _ = root.disk.create_file(&path, &json::line(&listing), false);
    }
    Ok(rooms)
}
