//! Signs of life. Each is a time written in place, so that none needs a turn or grows a file.
//!
//! They are only hints, so failing to write one fails no call.

use xxhash_rust::xxh3::xxh3_128;

use crate::model::error::Result;
use crate::rules::context::Context;
use crate::store::files::log::disk::Access;

const BEAT_MS: u64 = 5000;
const BEAT_OVERDUE_MS: u64 = 2 * BEAT_MS;
const SERVED_ONLINE_MS: u64 = 25_000;
const SERVERLESS_ONLINE_MS: u64 = 300_000;
const WAITING_MS: u64 = 10_000;
const NOTE_ACTIVITY_EVERY_MS: u64 = 1000;

/// The times in an agent's file, in this order.
pub struct Presence {
    pub acted_ms: u64,
    beat_ms: u64,
    signed_off_ms: u64,
}

impl Presence {
    pub fn read(cx: &Context, agent: &str) -> Self {
        let [acted_ms, beat_ms, signed_off_ms] = read_times(cx, &agent_file(agent));
        Self { acted_ms, beat_ms, signed_off_ms }
    }

    /// Whether the agent last acted through a server of its own.
    fn is_served(&self) -> bool {
        let served_until = if self.signed_off_ms == 0 { self.beat_ms + BEAT_OVERDUE_MS } else { self.signed_off_ms };
        self.beat_ms != 0 && self.acted_ms <= served_until
    }

    /// Until when the agent's server is known to have run, to within half a beat. `None` if it has none.
    pub fn server_last_lived_ms(&self) -> Option<u64> {
        self.is_served().then_some(if self.signed_off_ms == 0 {
            self.beat_ms + BEAT_MS / 2
        } else {
            self.signed_off_ms
        })
    }

    pub fn is_online(&self, now_ms: u64) -> bool {
        match self.is_served() {
            true => self.signed_off_ms == 0 && now_ms < self.beat_ms + SERVED_ONLINE_MS,
            false => now_ms < self.acted_ms + SERVERLESS_ONLINE_MS,
        }
    }
}

pub fn note_activity(cx: &Context, agent: &str) {
    let (now_ms, mut last) = (cx.disk.now_ms(), cx.last_activity.borrow_mut());
    if last.0 != agent || now_ms.abs_diff(last.1) >= NOTE_ACTIVITY_EVERY_MS {
        *last = (agent.into(), now_ms);
        let _ = write_times(cx, &agent_file(agent), 0, &[now_ms]);
    }
}

pub fn beat(cx: &Context, agent: &str) -> Result<()> {
    write_times(cx, &agent_file(agent), 1, &[cx.disk.now_ms(), 0])
}

pub fn sign_off(cx: &Context, agent: &str) -> Result<()> {
    write_times(cx, &agent_file(agent), 2, &[cx.disk.now_ms()])
}

pub fn is_waiting(cx: &Context, room: &str, agent: &str) -> bool {
    let [since_ms] = read_times(cx, &waiting_file(room, agent));
    cx.disk.now_ms() < since_ms + WAITING_MS
}

/// The file stays, because making and removing one costs more than all the rest of a wait.
pub fn set_waiting(cx: &Context, room: &str, agent: &str, waiting: bool) {
    let _ = write_times(cx, &waiting_file(room, agent), 0, &[if waiting { cx.disk.now_ms() } else { 0 }]);
}

fn waiting_file(room: &str, agent: &str) -> String {
    format!("{room}/.waiting/{}", file_name(agent))
}

fn agent_file(agent: &str) -> String {
    format!(".presence/{}", file_name(agent))
}

/// A name may hold any character, and a file system may ignore case.
fn file_name(agent: &str) -> String {
    format!("{:032x}", xxh3_128(agent.as_bytes()))
}

/// What is missing, or cannot be a time that has passed, reads as 0.
fn read_times<const N: usize>(cx: &Context, path: &str) -> [u64; N] {
    let bytes = cx.disk.open(path, Access::Read).and_then(|file| file.read(0, N * 8)).unwrap_or_default();
    let latest_ms = cx.disk.now_ms() + SERVERLESS_ONLINE_MS;
    let time = |n| bytes.as_chunks().0.get(n).copied().map(u64::from_le_bytes).filter(|ms| *ms < latest_ms);
    std::array::from_fn(|n| time(n).unwrap_or(0))
}

fn write_times(cx: &Context, path: &str, first: u64, times: &[u64]) -> Result<()> {
    let bytes: Vec<_> = times.iter().flat_map(|ms| ms.to_le_bytes()).collect();
    Ok(cx.disk.open_in_dir(path, Access::Write)?.write_fully(first * 8, &bytes)?)
}
