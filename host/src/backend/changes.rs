//! Tells when a room may have changed, whoever changed it: by what the store reports, and by polling in case it fails.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::broadcast;

/// Where nothing is reported.
pub const POLL_ALONE: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub enum Change {
    Log(Arc<str>),
    /// A room came or went, or someone joined one.
    Listing(Arc<str>),
    Unknown,
}

pub fn queue() -> broadcast::Sender<Change> {
    broadcast::Sender::new(256)
}

pub trait Watch: Send + Sync {
    fn queue(&self) -> &broadcast::Sender<Change>;

    /// Sees to it that changes to these rooms are reported, and says after how long to look anyway. `None` is at
    /// once, because some may have been missed.
    fn cover(&self, rooms: &[String]) -> Option<Duration>;
}

pub struct Changes<'a> {
    watch: &'a dyn Watch,
    queued: broadcast::Receiver<Change>,
}

impl<'a> Changes<'a> {
    pub fn of(watch: &'a dyn Watch) -> Self {
        Self { watch, queued: watch.queue().subscribe() }
    }

    /// Returns when it is time to look again at `rooms` or, with `listing`, at which rooms there are.
    pub async fn next(&mut self, rooms: &[String], listing: bool) {
        if let Some(poll) = self.watch.cover(rooms) {
            let _ = tokio::time::timeout(poll, self.relevant(rooms, listing)).await;
        }
        // The coming look covers all that is queued.
        self.queued = self.queued.resubscribe();
    }

    /// Returns on a report only, never to poll.
    pub async fn relevant(&mut self, rooms: &[String], listing: bool) {
        loop {
            match self.queued.recv().await {
                Ok(Change::Listing(_)) if listing => return,
                Ok(Change::Log(name) | Change::Listing(name)) if !rooms.iter().any(|room| **room == *name) => {}
                _ => return,
            }
        }
    }
}
