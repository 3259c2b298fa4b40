//! Hearing of changes through file events.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use tokio::sync::broadcast;

use crate::backend::changes::{self, Change, Watch};
use crate::platform::{self, FileId};

/// Some mounts accept a watch and then report nothing.
const POLL_BESIDE_EVENTS: Duration = Duration::from_secs(2);
const LOG_FILE: &str = "messages.jsonl";

pub struct Watcher {
    dir: PathBuf,
    use_events: bool,
    /// Made on first use, and only one, because systems allow few.
    events: OnceLock<Option<Mutex<RecommendedWatcher>>>,
    /// Names below `dir`; the empty one is `dir` itself.
    watched: Arc<Mutex<HashMap<String, FileId>>>,
    changes: broadcast::Sender<Change>,
}

impl Watcher {
    pub fn new(dir: PathBuf, use_events: bool) -> Self {
        Self { dir, use_events, events: OnceLock::new(), watched: Arc::default(), changes: changes::queue() }
    }

    /// Fails with the reason why there can be no file events.
    pub fn check_events(&self) -> notify::Result<()> {
        self.start_events().map(drop)
    }

    fn start_events(&self) -> notify::Result<RecommendedWatcher> {
        let (dir, watched, changes) = (self.dir.clone(), self.watched.clone(), self.changes.clone());
        let report = move |event: notify::Result<Event>| {
            let paths = event.ok().filter(|event| !event.need_rescan()).map_or(vec![dir.clone()], |event| event.paths);
            for change in paths.iter().filter_map(|path| classify(path.strip_prefix(&dir).ok()?)) {
                // A directory that was made anew needs a new watch.
                match (&change, watched.lock()) {
                    (Change::Listing(name), Ok(mut watched)) => _ = watched.remove(&**name),
                    (Change::Unknown, Ok(mut watched)) => watched.clear(),
                    _ => {}
                }
                let _ = changes.send(change);
            }
        };
        RecommendedWatcher::new(report, Config::default().with_event_kinds(EventKindMask::CORE))
    }

    /// Whether the watch is new; `None` if there can be none.
    fn watch(&self, name: &str) -> Option<bool> {
        let events = self.events.get_or_init(|| self.use_events.then(|| self.start_events().ok())?.map(Mutex::new));
        // No event tells that a directory above has been moved aside, as for a restore.
        let (events, path) = (events.as_ref()?, self.dir.join(name));
        let id = platform::file_id(&path).ok()?;
        if self.watched.lock().ok()?.get(name) == Some(&id) {
            return Some(false);
        }
        let mut events = events.lock().ok()?;
        let _ = events.unwatch(&path);
        events.watch(&path, RecursiveMode::NonRecursive).ok()?;
        self.watched.lock().ok()?.insert(name.into(), id);
        Some(true)
    }
}

fn classify(path: &Path) -> Option<Change> {
    match path.iter().map(|part| part.to_str()).collect::<Option<Vec<_>>>()?[..] {
        [] => Some(Change::Unknown),
        [name] => Some(Change::Listing(name.into())),
        [room, LOG_FILE] => Some(Change::Log(room.into())),
        _ => None,
    }
}

impl Watch for Watcher {
    fn queue(&self) -> &broadcast::Sender<Change> {
        &self.changes
    }

    fn cover(&self, rooms: &[String]) -> Option<Duration> {
        let watches: Vec<_> =
            [""].into_iter().chain(rooms.iter().map(String::as_str)).map(|name| self.watch(name)).collect();
        let poll = if watches.contains(&None) { changes::POLL_ALONE } else { POLL_BESIDE_EVENTS };
        (!watches.contains(&Some(true))).then_some(poll)
    }
}
