//! When each agent was last active, and whether it is waiting in a room.
//!
//! Each agent has a small file of 64-bit numbers that are overwritten in place. They are only hints, so they do not
//! go through the write protocol of the logs.

use std::io;

use xxhash_rust::xxh3::xxh3_128;

use super::log::Folder;
use super::log::disk::{Access, File};
use crate::model::presence::{Presence, PresenceEvent, SERVERLESS_ONLINE_MS, Waiting};

/// Holds three times for each agent: its last action, its server's last heartbeat, and its server's sign-off.
const PRESENCE_DIR: &str = ".presence";
/// Holds, in a room, when each agent last said that it waits, the `seq` whose replies it waits for, and 1 if it
/// waits for a claim.
const WAITING_DIR: &str = ".waiting";
/// Hosts watch this file of a room while an agent waits there for keys.
const RELEASED: &str = ".released";

pub fn presence(root: Folder, agent: &str) -> Presence {
    let [acted_ms, beat_ms, signed_off_ms] = read_numbers(root, &agent_file(PRESENCE_DIR, agent));
    Presence { acted_ms, beat_ms, signed_off_ms }
}

pub fn record(root: Folder, agent: &str, event: PresenceEvent, now_ms: u64) -> io::Result<()> {
    let file = root.disk.open_in_dir(&agent_file(PRESENCE_DIR, agent), Access::Write)?;
    match event {
        PresenceEvent::Acted => write_numbers(&*file, 0, &[now_ms]),
        PresenceEvent::Heartbeat => write_numbers(&*file, 1, &[now_ms, 0]),
        PresenceEvent::SignedOff => write_numbers(&*file, 2, &[now_ms]),
    }
}

pub fn waiting(room: Folder, agent: &str) -> Waiting {
    let [since_ms, seq, for_claim] = read_numbers(room, &agent_file(WAITING_DIR, agent));
    Waiting { since_ms, reply_to: (seq != 0).then_some(seq), for_claim: for_claim != 0 }
}

/// The file is kept after a wait, because creating and removing it would cost more than the rest of the wait.
///
/// It is created only when a wait `starts`. Otherwise a waiter that is woken by the deletion of its room would put
/// a file back into the directory that is being removed.
pub fn set_waiting(room: Folder, agent: &str, Waiting { since_ms, reply_to, for_claim }: Waiting, starts: bool) {
    let path = agent_file(WAITING_DIR, agent);
    let file = if starts { room.disk.open_in_dir(&path, Access::Write) } else { room.disk.open(&path, Access::Update) };
    let _ = file.and_then(|file| write_numbers(&*file, 0, &[since_ms, reply_to.unwrap_or(0), for_claim.into()]));
}

/// Wakes the agents that wait for keys. If this fails, they find the change when they next look by themselves.
pub fn announce_release(room: Folder) {
    let _ = room.disk.open(RELEASED, Access::Write).and_then(|file| file.write_fully(0, &[1]));
}

/// Names the file by a hash, because an agent's name may hold any character and a file system may ignore case.
pub fn agent_file(dir: &str, agent: &str) -> String {
    format!("{dir}/{:032x}", xxh3_128(agent.as_bytes()))
}

/// A number that is missing, or that as a time would lie far in the future, is read as 0.
fn read_numbers<const N: usize>(folder: Folder, path: &str) -> [u64; N] {
    let bytes = folder.disk.open(path, Access::Read).and_then(|file| file.read(0, N * 8)).unwrap_or_default();
    let latest_ms = folder.runtime.now_ms() + SERVERLESS_ONLINE_MS;
    let number = |n| bytes.as_chunks().0.get(n).copied().map(u64::from_le_bytes).filter(|ms| *ms < latest_ms);
    std::array::from_fn(|n| number(n).unwrap_or(0))
}

/// Overwrites consecutive numbers, starting with the one at index `first`.
fn write_numbers(file: &(dyn File + 'static), first: u64, numbers: &[u64]) -> io::Result<()> {
    let bytes: Vec<_> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
    file.write_fully(first * 8, &bytes)
}
