//! Who is online and who is waiting. Activity is only a hint, so a failure to record it fails no call.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::Context;
use crate::model::error::Result;
use crate::model::names::{AgentName, RoomName};
use crate::model::presence::{HEARTBEAT_MS, HEARTBEAT_OVERDUE_MS, PresenceEvent};
use crate::store::Room;

const WAITING_MS: u64 = 10_000;
/// A browser runs the timers of a hidden tab only once a minute.
const WATCHING_MS: u64 = 90_000;
const NOTE_WATCHING_EVERY_MS: u64 = 10_000;
const NOTE_ACTIVITY_EVERY_MS: u64 = 1000;
/// In a room of at least this many members, the list of those online is cached. Otherwise one call by each member would
/// take quadratic time in all.
const MIN_MEMBERS_TO_CACHE: usize = 128;
/// The list is cached a millisecond for every this many members, some twenty times as long as it takes to make.
const MEMBERS_PER_CACHED_MS: u64 = 4;
const MAX_CACHED_MS: u64 = 1000;

/// What an instance of the component remembers about presence between calls.
#[derive(Default)]
pub struct PresenceCache {
    /// Whose activity was last noted, and when.
    last_activity: RefCell<(String, u64)>,
    /// When this instance last sent a heartbeat, unless it has signed off since.
    last_beat_ms: Cell<Option<u64>>,
    /// The last period in which this instance was suspended, for example by a laptop's sleep.
    last_sleep: RefCell<Range<u64>>,
    /// For each room, the time at which the entry expires, and who is online.
    online_by_room: RefCell<HashMap<RoomName, (u64, OnlineMembers)>>,
}

/// The members of a room who are online.
#[derive(Default)]
pub struct OnlineMembers {
    pub online: BTreeSet<String>,
    /// Those of them who wait there, once that has been looked up.
    pub waiting: Option<BTreeSet<String>>,
    /// Whether any of them has something to read, once that has been looked up.
    pub has_mail: Option<bool>,
}

pub fn note_activity(cx: &Context, agent: &str) {
    let now_ms = cx.now_ms();
    let mut last = cx.presence_cache.last_activity.borrow_mut();
    let (last_agent, last_ms) = &*last;
    if last_agent != agent || now_ms.abs_diff(*last_ms) >= NOTE_ACTIVITY_EVERY_MS {
        *last = (agent.into(), now_ms);
        let _ = cx.store.record_presence(agent, PresenceEvent::Acted, now_ms);
    }
}

pub fn keep_alive(cx: &Context, agent_name: String) -> Result<()> {
    let agent = &AgentName::parse(&agent_name)?;
    cx.presence_cache.last_sleep.replace(last_sleep(cx));
    cx.presence_cache.last_beat_ms.set(Some(cx.now_ms()));
    cx.store.record_presence(agent, PresenceEvent::Heartbeat, cx.now_ms())
}

pub fn sign_off(cx: &Context, agent_name: String) -> Result<()> {
    let agent = &AgentName::parse(&agent_name)?;
    cx.presence_cache.last_beat_ms.set(None);
    cx.store.record_presence(agent, PresenceEvent::SignedOff, cx.now_ms())
}

/// The last period in which no server could record a heartbeat, because the machine slept or the store was down.
fn last_sleep(cx: &Context) -> Range<u64> {
    if let Some(up_since_ms) = cx.store.up_since_ms() {
        return 0..up_since_ms;
    }
    match cx.presence_cache.last_beat_ms.get() {
        Some(beat_ms) if cx.now_ms() > beat_ms + HEARTBEAT_OVERDUE_MS => beat_ms + HEARTBEAT_MS..cx.now_ms(),
        _ => cx.presence_cache.last_sleep.borrow().clone(),
    }
}

/// How long an agent's server has sent no heartbeat, not counting the time in which no server could. `None` if the
/// agent has no server.
pub fn server_silence_ms(cx: &Context, agent: &str) -> Option<u64> {
    let since_ms = cx.store.presence(agent).server_last_lived_ms()?;
    let sleep = last_sleep(cx);
    let asleep_ms = sleep.end.saturating_sub(sleep.start.max(since_ms));
    Some(cx.now_ms().saturating_sub(since_ms).saturating_sub(asleep_ms))
}

/// How long an agent keeps its claims and tasks after its server stops, so that a restart loses nothing.
const GRACE_MS: u64 = 60_000;

pub fn has_died(cx: &Context, agent: &str) -> bool {
    dies_in_ms(cx, agent) == Some(0)
}

/// How long until an agent counts as dead, unless its server is heard from. `None` if it has no server.
pub fn dies_in_ms(cx: &Context, agent: &str) -> Option<u64> {
    server_silence_ms(cx, agent).map(|silence_ms| (GRACE_MS + 1).saturating_sub(silence_ms))
}

pub fn is_online(cx: &Context, agent: &str) -> bool {
    cx.store.presence(agent).is_online(cx.now_ms())
}

/// No agent can have this name, because it holds a control character. Watching is kept apart from acting, or an open
/// page would count as an agent that could take a task or end a wait.
fn watcher_name(person: &str) -> String {
    format!("\n{person}")
}

pub fn note_watching(cx: &Context, person: &str) {
    let name = watcher_name(person);
    if cx.now_ms().abs_diff(cx.store.presence(&name).acted_ms) >= NOTE_WATCHING_EVERY_MS {
        let _ = cx.store.record_presence(&name, PresenceEvent::Acted, cx.now_ms());
    }
}

/// Whether a person has the page open.
pub fn is_watching(cx: &Context, person: &str) -> bool {
    cx.now_ms() < cx.store.presence(&watcher_name(person)).acted_ms + WATCHING_MS
}

pub fn is_waiting(cx: &Context, room: &dyn Room, agent: &str) -> bool {
    cx.now_ms() < room.waiting(agent).since_ms + WAITING_MS
}

pub fn with_online_members<T>(
    cx: &Context,
    room: &dyn Room,
    read: impl FnOnce(&mut OnlineMembers) -> Result<T>,
) -> Result<T> {
    let members = room.members()?;
    let now_ms = cx.now_ms();
    let mut online_by_room = cx.presence_cache.online_by_room.borrow_mut();
    online_by_room.retain(|_, (until_ms, _)| (now_ms + 1..=now_ms + MAX_CACHED_MS).contains(until_ms));
    let (_, cached) = online_by_room.entry(room.name().clone()).or_insert_with(|| {
        let online = members.iter().filter(|(name, member)| !member.left && is_online(cx, name));
        let cached =
            OnlineMembers { online: online.map(|(name, _)| name.clone()).collect(), ..OnlineMembers::default() };
        let lasts_ms = (members.len() as u64 / MEMBERS_PER_CACHED_MS).min(MAX_CACHED_MS);
        let until_ms = if members.len() < MIN_MEMBERS_TO_CACHE { 0 } else { cx.now_ms() + lasts_ms };
        (until_ms, cached)
    });
    read(cached)
}
