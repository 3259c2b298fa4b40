//! Telling the open pages that the server is about to go, and will not be restarted.

use std::time::Duration;

use tokio::sync::watch;

use crate::env::NamedDuration;

/// The longest that open pages are given to load the last state.
const TIME_FOR_LAST_STATE: NamedDuration = NamedDuration::new("last-state", Duration::from_secs(10));

#[derive(Default)]
pub struct Farewell(watch::Sender<bool>);

impl Farewell {
    /// The value turns true at the farewell. A stream keeps the receiver for as long as it is open.
    pub fn listen(&self) -> watch::Receiver<bool> {
        self.0.subscribe()
    }

    /// Returns when every page has loaded the last state, which it shows by closing its stream.
    pub async fn say(&self) {
        self.0.send_replace(true);
        let _ = tokio::time::timeout(TIME_FOR_LAST_STATE.get(), self.0.closed()).await;
    }
}
