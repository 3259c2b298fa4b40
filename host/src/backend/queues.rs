//! First-come, first-served queues by name, which exist only while someone is in them.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use tokio::sync::{Mutex, OwnedMutexGuard};

/// Its holder is first in a queue. Dropping it lets the next in the queue go ahead.
pub type Front = OwnedMutexGuard<()>;

#[derive(Default)]
pub struct Queues(std::sync::Mutex<HashMap<String, Weak<Mutex<()>>>>);

impl Queues {
    /// Joins the queue of this name, and waits until all who joined it earlier have left.
    pub async fn reach_front(&self, name: &str) -> Front {
        let queue = {
            let mut queues = self.in_use();
            let queue = queues.get(name).and_then(Weak::upgrade).unwrap_or_default();
            queues.insert(name.into(), Arc::downgrade(&queue));
            queue
        };
        queue.lock_owned().await
    }

    /// Waits until all who are in any queue now have left it.
    pub async fn drain(&self) {
        let earlier: Vec<_> = self.in_use().values().filter_map(Weak::upgrade).collect();
        futures::future::join_all(earlier.iter().map(|queue| async { drop(queue.lock().await) })).await;
    }

    /// Locks the map, and removes the queues that have become empty.
    fn in_use(&self) -> std::sync::MutexGuard<'_, HashMap<String, Weak<Mutex<()>>>> {
        let mut queues = self.0.lock().expect("nothing panics under this lock");
        queues.retain(|_, queue| queue.strong_count() > 0);
        queues
    }
}
