//! Keeps one connection's calls in order, without letting long work in one room hold up the others.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use tokio::sync::{Mutex, OwnedMutexGuard};

#[derive(Default)]
pub struct Order {
    /// A queue for each room that has calls in flight.
    queues: std::sync::Mutex<HashMap<String, Weak<Mutex<()>>>>,
}

impl Order {
    /// Waits for the earlier calls on a room, or for all of them if there is no room.
    pub async fn turn(&self, room: Option<String>) -> Option<OwnedMutexGuard<()>> {
        let Some(room) = room else {
            let earlier: Vec<_> = self.in_flight().values().filter_map(Weak::upgrade).collect();
            futures::future::join_all(earlier.iter().map(|queue| async { drop(queue.lock().await) })).await;
            return None;
        };
        let queue = {
            let mut queues = self.in_flight();
            let queue = queues.get(&room).and_then(Weak::upgrade).unwrap_or_default();
            queues.insert(room, Arc::downgrade(&queue));
            queue
        };
        Some(queue.lock_owned().await)
    }

    fn in_flight(&self) -> std::sync::MutexGuard<'_, HashMap<String, Weak<Mutex<()>>>> {
        let mut queues = self.queues.lock().expect("nothing panics under this lock");
        queues.retain(|_, queue| queue.strong_count() > 0);
        queues
    }
}
