//! A cache of which rooms each agent is in, so that an agent need not open every room to find its own.
//!
//! An agent's cache is a directory with one *list*, which names its rooms and the rooms that have been examined for it.
//! The list is brought up to date without starting again:
//!
//! - A join leaves a *mark* in the directory, an empty file named after the room. A marked room is added to the list.
//! - When rooms have appeared, only they are examined, since they may have been copied in with their members.
//! - A person may have edited a room's members, so the rooms that were examined longest ago are examined again, at a
//!   steady rate.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::log::Folder;
use super::log::disk::Access;
use super::presence::agent_file;
use crate::model::error::Result;
use crate::model::json;
use crate::model::names::RoomName;

/// Hosts watch this file while an agent waits on all its rooms, to learn that it has joined another.
const JOINED: &str = ".joined";
const DIR: &str = ".memberships";
/// No room's name begins with a dot, so these are never taken for marks.
const LIST: &str = ".list";
const STAGED_LIST: &str = ".list.new";
const MINUTE_MS: u64 = 60_000;
const EXAMINED_AGAIN_PER_MINUTE: u64 = 100;
/// For this long after a directory has changed, files may still be being copied into it, and a further change may get
/// the same time.
const SETTLING_MS: u64 = 1000;

/// The first line of a list, which is all that is parsed while it is valid.
#[derive(Default, Deserialize, Serialize)]
struct Own {
    rooms: Vec<String>,
    /// When a room was last created or deleted.
    rooms_changed_ns: u64,
    made_ms: u64,
    expires_ms: u64,
}

/// The second line of a list.
#[derive(Default, Deserialize, Serialize)]
struct Examined {
    /// The hashes of their names. Those that were examined longest ago come first.
    rooms: Vec<u64>,
    /// When the oldest were last forgotten.
    thinned_ms: u64,
}

impl Examined {
    fn forget_oldest(&mut self, now_ms: u64) {
        let passed_ms = now_ms.abs_diff(self.thinned_ms);
        if passed_ms >= MINUTE_MS {
            let due = (passed_ms / MINUTE_MS * EXAMINED_AGAIN_PER_MINUTE).min(self.rooms.len() as u64);
            self.rooms.drain(..due as usize);
            self.thinned_ms = now_ms;
        }
    }
}

fn hash(room: &RoomName) -> u64 {
    xxh3_64(room.as_bytes())
}

/// Wakes the hosts that watch `.joined`.
pub fn announce_join(root: Folder) {
    let _ = root.disk.open(JOINED, Access::Write).and_then(|file| file.write_fully(0, &[1]));
}

/// One agent's cache.
pub struct Memberships<'a> {
    root: Folder<'a>,
    dir: String,
}

impl<'a> Memberships<'a> {
    pub fn of(root: Folder<'a>, agent: &str) -> Self {
        Self { root, dir: agent_file(DIR, agent) + ".rooms" }
    }

    fn path(&self, file: &str) -> String {
        format!("{}/{file}", self.dir)
    }

    /// Call this before a join, in case its process dies, and again after it, in case the cache was begun meanwhile.
    /// It does nothing for an agent that has no cache.
    pub fn mark(&self, room: &RoomName) {
        // Where the file system ignores letter case, a room can be joined under any spelling.
        let _ = self.root.disk.open(&self.path(&room.to_ascii_lowercase()), Access::Write);
    }

    fn marks(&self) -> Option<Vec<String>> {
        let mut files = self.root.disk.list(&self.dir).ok()?;
        files.retain(|file| !file.starts_with('.'));
        Some(files)
    }

    fn read_list(&self) -> Option<(Own, Vec<u8>)> {
        let mut bytes = self.root.disk.read_file(&self.path(LIST)).ok()??;
        let rest = bytes.split_off(bytes.iter().position(|byte| *byte == b'\n')?);
        Some((serde_json::from_slice(&bytes).ok()?, rest))
    }

    /// The agent's rooms, unless the list must be brought up to date.
    pub fn cached(&self) -> Option<Vec<String>> {
        // The marks are read first, because one is removed only after a list with its room has been saved.
        let marks = self.marks()?;
        let (own, _) = self.read_list()?;
        let is_listed = |mark: &String| own.rooms.iter().any(|room| room.eq_ignore_ascii_case(mark));
        let is_valid = (own.made_ms..own.expires_ms).contains(&self.root.runtime.now_ms())
            && self.root.disk.stat(".").ok()?.modified_ns == own.rooms_changed_ns
            && marks.iter().all(is_listed);
        is_valid.then_some(own.rooms)
    }

    /// Begins an update. This comes before the rooms are listed, so whatever happens from now on makes the new list
    /// invalid.
    pub fn begin_update(&self) -> Result<Update<'_>> {
        Ok(Update {
            cache: self,
            rooms_changed_ns: self.root.disk.stat(".")?.modified_ns,
            now_ms: self.root.runtime.now_ms(),
            marks: self.marks().unwrap_or_default(),
        })
    }

    /// Readers never see half a list, which would cost them a look at every room. A failure costs only that.
    fn save(&self, own: &Own, examined: &Examined) -> std::io::Result<()> {
        let staged = self.path(STAGED_LIST);
        self.root.disk.discard(&staged);
        self.root.disk.create_file(&staged, &[json::line(own), json::line(examined)].concat(), false)?;
        self.root.disk.rename(&staged, &self.path(LIST))
    }
}

pub struct Update<'a> {
    cache: &'a Memberships<'a>,
    rooms_changed_ns: u64,
    now_ms: u64,
    marks: Vec<String>,
}

impl Update<'_> {
    /// Finds the agent's rooms among `all`, and saves the list. `may_be_in` examines one room.
    pub fn finish(self, all: Vec<RoomName>, may_be_in: impl Fn(&RoomName) -> bool) -> Vec<RoomName> {
        let Self { cache, rooms_changed_ns, now_ms, .. } = self;
        // From here on, joins leave marks.
        let _ = cache.root.disk.create_dir(DIR);
        let _ = cache.root.disk.create_dir(&cache.dir);

        let (before, mut examined) = self.still_known(&all);
        let known = HashSet::<u64>::from_iter(examined.rooms.iter().copied());
        let mut is_settled = now_ms.abs_diff(rooms_changed_ns / 1_000_000) > SETTLING_MS;
        let mut rooms = Vec::new();
        for name in all {
            let is_own = if self.is_marked(&name) {
                true
            } else if known.contains(&hash(&name)) {
                before.contains(&*name)
            } else {
                if self.has_changed_within(SETTLING_MS, &name) {
                    is_settled = false;
                } else {
                    examined.rooms.push(hash(&name));
                }
                may_be_in(&name)
            };
            if is_own {
                rooms.push(name);
            }
        }

        let expires_ms = if is_settled { examined.thinned_ms + MINUTE_MS } else { now_ms + SETTLING_MS };
        let names = rooms.iter().map(|name| name.to_string()).collect();
        if cache.save(&Own { rooms: names, rooms_changed_ns, made_ms: now_ms, expires_ms }, &examined).is_ok() {
            self.remove_old_marks(&rooms);
        }
        rooms
    }

    /// The agent's rooms in the last list, and the rooms that need not be examined again. A marked room is not among
    /// those, since its join may not be complete.
    fn still_known(&self, all: &[RoomName]) -> (HashSet<String>, Examined) {
        let (own, rest) = self.cache.read_list().unwrap_or_default();
        let mut examined: Examined = serde_json::from_slice(&rest).unwrap_or_default();
        let unmarked = HashSet::<u64>::from_iter(all.iter().filter(|name| !self.is_marked(name)).map(hash));
        examined.rooms.retain(|room| unmarked.contains(room));
        examined.forget_oldest(self.now_ms);
        (own.rooms.into_iter().collect(), examined)
    }

    fn is_marked(&self, room: &str) -> bool {
        self.marks.iter().any(|mark| mark.eq_ignore_ascii_case(room))
    }

    /// A mark stays for a minute, because an update that began before it may yet save a list without its room.
    fn remove_old_marks(&self, rooms: &[RoomName]) {
        for mark in &self.marks {
            let path = self.cache.path(mark);
            let has_room = rooms.iter().any(|room| room.eq_ignore_ascii_case(mark));
            if !has_room || !self.has_changed_within(MINUTE_MS, &path) {
                self.cache.root.disk.discard(&path);
            }
        }
    }

    fn has_changed_within(&self, ms: u64, path: &str) -> bool {
        let Folder { disk, runtime, .. } = self.cache.root;
        disk.stat(path).is_ok_and(|stat| runtime.now_ms().abs_diff(stat.modified_ns / 1_000_000) <= ms)
    }
}
