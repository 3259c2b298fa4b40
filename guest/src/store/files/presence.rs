//! Signs of life. Each is a time written in place, so that none needs a slot or grows a file.

use std::io;

use xxhash_rust::xxh3::xxh3_128;

use super::log::Folder;
use super::log::disk::{Access, File};
use crate::model::presence::{Presence, SERVERLESS_ONLINE_MS, Sign, Waiting};

pub fn presence(root: Folder, agent: &str) -> Presence {
    let [acted_ms, beat_ms, signed_off_ms] = read_times(root, &agent_file(".presence", agent));
    Presence { acted_ms, beat_ms, signed_off_ms }
}

pub fn sign(root: Folder, agent: &str, sign: Sign, now_ms: u64) -> io::Result<()> {
    let file = root.disk.open_in_dir(&agent_file(".presence", agent), Access::Write)?;
    match sign {
        Sign::Acted => write_times(&*file, 0, &[now_ms]),
        Sign::Beat => write_times(&*file, 1, &[now_ms, 0]),
        Sign::SignedOff => write_times(&*file, 2, &[now_ms]),
    }
}

pub fn waiting(room: Folder, agent: &str) -> Waiting {
    let [since_ms, seq] = read_times(room, &agent_file(".waiting", agent));
    Waiting { since_ms, reply_to: (seq != 0).then_some(seq) }
}

/// The file stays, because making and removing one costs more than all the rest of a wait. Only a wait's start
/// makes it, or a waiter woken by the removal of its room would get in the way of that.
pub fn set_waiting(room: Folder, agent: &str, Waiting { since_ms, reply_to }: Waiting, starts: bool) {
    let path = agent_file(".waiting", agent);
    let file = if starts { room.disk.open_in_dir(&path, Access::Write) } else { room.disk.open(&path, Access::Update) };
    let _ = file.and_then(|file| write_times(&*file, 0, &[since_ms, reply_to.unwrap_or(0)]));
}

/// A name may hold any character, and a file system may ignore case.
pub fn agent_file(dir: &str, agent: &str) -> String {
    format!("{dir}/{:032x}", xxh3_128(agent.as_bytes()))
}

/// What is missing, or cannot be a time that has passed, reads as 0.
fn read_times<const N: usize>(folder: Folder, path: &str) -> [u64; N] {
    let bytes = folder.disk.open(path, Access::Read).and_then(|file| file.read(0, N * 8)).unwrap_or_default();
    let latest_ms = folder.runtime.now_ms() + SERVERLESS_ONLINE_MS;
    let time = |n| bytes.as_chunks().0.get(n).copied().map(u64::from_le_bytes).filter(|ms| *ms < latest_ms);
    std::array::from_fn(|n| time(n).unwrap_or(0))
}

fn write_times(file: &(dyn File + 'static), first: u64, times: &[u64]) -> io::Result<()> {
    file.write_fully(first * 8, &times.iter().flat_map(|ms| ms.to_le_bytes()).collect::<Vec<_>>())
}
