//! Reports changes to rooms through the operating system's file events.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use tokio::sync::broadcast;

use crate::backend::changes::{self, Change, ChangeSource};
use crate::env::NamedDuration;
use crate::minor_failures::tolerate;
use crate::platform::{self, FileId};

/// How often to poll even though events are on, because some mounts accept a watch and then report nothing.
const POLL_BESIDE_EVENTS: NamedDuration = NamedDuration::new("poll-beside-events", Duration::from_secs(2));
/// A removal of files counts as over once none has been reported for this long.
const REMOVAL_IS_OVER_AFTER: Duration = Duration::from_millis(250);
const LOG_FILE: &str = "messages.jsonl";
const RELEASED_FILE: &str = ".released";

/// The directories that are watched, by their names in `rooms/`. The empty name stands for `rooms/` itself.
type WatchedDirs = Mutex<HashMap<String, FileId>>;

pub struct Watcher {
    rooms_dir: PathBuf,
    uses_events: bool,
    /// Created on first use and shared by all rooms, because a system allows each user only a few. It is `None` if
    /// events are off or not available.
    events: OnceLock<Option<Mutex<RecommendedWatcher>>>,
    watched: Arc<WatchedDirs>,
    changes: broadcast::Sender<Change>,
    last_removal: Arc<Mutex<Option<Instant>>>,
}

enum Watched {
    Already,
    JustNow,
}

impl Watcher {
    pub fn new(rooms_dir: PathBuf, uses_events: bool) -> Self {
        Self {
            rooms_dir,
            uses_events,
            events: OnceLock::new(),
            watched: Arc::default(),
            changes: changes::channel(),
            last_removal: Arc::default(),
        }
    }

    /// Fails, with the reason, if file events are not available.
    pub fn check_events(&self) -> notify::Result<()> {
        self.start_events().map(drop)
    }

    fn start_events(&self) -> notify::Result<RecommendedWatcher> {
        let rooms_dir = self.rooms_dir.clone();
        let watched = self.watched.clone();
        let changes = self.changes.clone();
        let last_removal = self.last_removal.clone();
        let on_event = move |event: notify::Result<Event>| {
            // Our own writes remove files only in directories that are not watched, and delete a room by renaming it.
            if event.as_ref().is_ok_and(|event| event.kind.is_remove())
                && let Ok(mut last_removal) = last_removal.lock()
            {
                *last_removal = Some(Instant::now());
            }
            let report = |change: Change| {
                forget_stale_watches(&watched, &change);
                // This fails only if nobody is waiting.
                let _ = changes.send(change);
            };
            match event {
                Ok(event) if !event.need_rescan() => {
                    let paths = event.paths.iter().filter_map(|path| path.strip_prefix(&rooms_dir).ok());
                    paths.filter_map(change_at).for_each(report);
                }
                _ => report(Change::Unknown),
            }
        };
        RecommendedWatcher::new(on_event, Config::default().with_event_kinds(EventKindMask::CORE))
    }

    fn events(&self) -> Option<&Mutex<RecommendedWatcher>> {
        if !self.uses_events {
            return None;
        }
        self.events.get_or_init(|| tolerate("start file events", self.start_events()).map(Mutex::new)).as_ref()
    }

    /// Gives `None` if the directory cannot be watched, for instance because it does not exist yet.
    fn watch_dir(&self, name: &str) -> Option<Watched> {
        let events = self.events()?;
        let path = self.rooms_dir.join(name);
        // No event tells that a parent directory was replaced, as by a restore. Only a different id shows that.
        let id = platform::file_id(&path).ok()?;
        if self.watched.lock().ok()?.get(name) == Some(&id) {
            return Some(Watched::Already);
        }
        let mut events = events.lock().ok()?;
        // This fails in the usual case, in which there is no earlier watch to remove.
        let _ = events.unwatch(&path);
        events.watch(&path, RecursiveMode::NonRecursive).ok()?;
        self.watched.lock().ok()?.insert(name.into(), id);
        Some(Watched::JustNow)
    }
}

/// A directory that was deleted and created again needs a new watch, even if it was given the same id.
fn forget_stale_watches(watched: &WatchedDirs, change: &Change) {
    let Ok(mut watched) = watched.lock() else { return };
    match change {
        Change::Listing(name) => _ = watched.remove(&**name),
        Change::Unknown => watched.clear(),
        Change::Log(_) | Change::Released(_) => {}
    }
}

/// What an event means, given its path relative to `rooms/`.
fn change_at(path: &Path) -> Option<Change> {
    let parts: Vec<&str> = path.iter().map(|part| part.to_str()).collect::<Option<_>>()?;
    match parts[..] {
        [] => Some(Change::Unknown),
        [name] => Some(Change::Listing(name.into())),
        [room, LOG_FILE] => Some(Change::Log(room.into())),
        [room, RELEASED_FILE] => Some(Change::Released(room.into())),
        _ => None,
    }
}

impl ChangeSource for Watcher {
    fn subscribe(&self) -> broadcast::Receiver<Change> {
        self.changes.subscribe()
    }

    fn removal_pause(&self) -> Option<Duration> {
        let last_removal = (*self.last_removal.lock().ok()?)?;
        REMOVAL_IS_OVER_AFTER.checked_sub(last_removal.elapsed())
    }

    fn watch(&self, rooms: &[String]) -> Option<Duration> {
        let mut poll_after = POLL_BESIDE_EVENTS.get();
        let mut may_have_missed_events = false;
        for name in std::iter::once("").chain(rooms.iter().map(String::as_str)) {
            match self.watch_dir(name) {
                Some(Watched::Already) => {}
                Some(Watched::JustNow) => may_have_missed_events = true,
                None => poll_after = changes::POLL_WITHOUT_REPORTS,
            }
        }
        if may_have_missed_events { None } else { Some(poll_after) }
    }
}
