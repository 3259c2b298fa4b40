//! Tells when a room may have changed, whichever process changed it. The store reports changes, and polling covers
//! for reports that are lost.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::broadcast;

/// How often to poll a store that reports no changes.
pub const POLL_WITHOUT_REPORTS: Duration = Duration::from_millis(200);

/// A subscriber that falls further behind than this is woken as if anything had changed.
const MAX_QUEUED_CHANGES: usize = 256;

#[derive(Clone)]
pub enum Change {
    /// The messages of this room have changed.
    Log(Arc<str>),
    /// This room was created or deleted, or someone joined a room.
    Listing(Arc<str>),
    /// Keys for which an agent waits in this room may be free.
    Released(Arc<str>),
    /// Reports were lost, so anything may have changed.
    Unknown,
}

pub fn channel() -> broadcast::Sender<Change> {
    broadcast::Sender::new(MAX_QUEUED_CHANGES)
}

/// A store's way of reporting changes.
pub trait ChangeSource: Send + Sync {
    fn subscribe(&self) -> broadcast::Receiver<Change>;

    /// Makes sure that changes to these rooms are reported, and returns how long to wait for a report before polling.
    /// `None` means not to wait at all, because reporting has only now begun and a change may have been missed.
    fn watch(&self, rooms: &[String]) -> Option<Duration>;

    /// If someone seems to be removing the store's files, how long to leave them alone before asking again.
    fn removal_pause(&self) -> Option<Duration> {
        None
    }
}

/// One waiter's subscription to the changes of a store.
pub struct Changes<'a> {
    source: &'a dyn ChangeSource,
    reports: broadcast::Receiver<Change>,
    wants_releases: bool,
}

impl<'a> Changes<'a> {
    pub fn of(source: &'a dyn ChangeSource) -> Self {
        Self { source, reports: source.subscribe(), wants_releases: false }
    }

    /// For a wait for keys. No other waiter is woken by a release.
    pub fn with_releases(self) -> Self {
        Self { wants_releases: true, ..self }
    }

    /// Returns when it is time to read `rooms` again, because of a report or in order to poll. With `listing`, a change
    /// in which rooms there are counts too.
    pub async fn next(&mut self, rooms: &[String], listing: bool) {
        if let Some(poll_after) = self.source.watch(rooms) {
            let _ = tokio::time::timeout(poll_after, self.relevant(rooms, listing)).await;
        }
        self.outwait_removal().await;
        // The caller is about to read the store, and will see all that the queued reports are about.
        self.reports = self.reports.resubscribe();
    }

    /// Even a look for mail writes small files, such as a sign of life. During an `rm -r` those would land in
    /// directories that have just been emptied, which would then stay.
    pub async fn outwait_removal(&self) {
        while let Some(pause) = self.source.removal_pause() {
            tokio::time::sleep(pause).await;
        }
    }

    /// Like [`Self::next`], but returns only for a report, and never in order to poll.
    pub async fn relevant(&mut self, rooms: &[String], listing: bool) {
        let is_watched = |name: &str| rooms.iter().any(|room| room == name);
        loop {
            let is_relevant = match self.reports.recv().await {
                Ok(Change::Log(room)) => is_watched(&room),
                Ok(Change::Listing(room)) => listing || is_watched(&room),
                Ok(Change::Released(room)) => self.wants_releases && is_watched(&room),
                Ok(Change::Unknown) | Err(_) => true,
            };
            if is_relevant {
                return;
            }
        }
    }
}
