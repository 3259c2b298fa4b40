//! The step between finding messages and marking them read.

use std::time::Duration;

use crate::backend::Reading;
use crate::env::NamedDuration;
use crate::{Error, Result, Rooms};

/// A cancellation that arrives this soon after a reply has crossed it on the way, and the client has discarded the
/// reply. This holds for every client that is not known to differ.
const CANCEL_CROSSING: NamedDuration = NamedDuration::new("cancel-crossing", Duration::from_secs(1));

/// Messages on their way to their reader. Dropping this leaves them unread.
pub(crate) struct Delivery {
    rooms: Rooms,
    pub agent: String,
    /// What `mark_read` and `mark_unread` take.
    pub token: String,
    /// The id of the first of the messages.
    pub first_id: String,
    /// Whether to mark the messages read as soon as the reply is written. It is false when later evidence, such as
    /// a hook, will show that they arrived.
    pub counts_when_written: bool,
    /// For how long after the reply is written a cancellation of the call makes the messages unread again.
    pub cancel_window: Duration,
    /// Keeps the agent's other waits from finding the same messages meanwhile.
    _reading: Reading,
}

impl Delivery {
    pub(super) fn new(rooms: &Rooms, agent: &str, token: String, first_id: &str, reading: Reading) -> Self {
        Self {
            rooms: rooms.clone(),
            agent: agent.to_owned(),
            token,
            first_id: first_id.to_owned(),
            counts_when_written: true,
            cancel_window: CANCEL_CROSSING.get(),
            _reading: reading,
        }
    }

    /// Marks the messages read. The reply has gone by now, so the next wait that finds mail also reports a failure.
    pub async fn complete(self) -> Result<()> {
        let marked = self.rooms.mark_read(&self.token).await;
        let warning = marked.as_ref().err().map(unsaved_position);
        self.rooms.shared.unsaved_warning.send_replace(warning);
        marked
    }
}

/// The warning for a reader whose messages could not be marked read.
pub(crate) fn unsaved_position(error: &Error) -> String {
    format!("The read position could not be saved, so these messages will come again: {}", error.message)
}

impl Rooms {
    /// Makes delivered messages unread again. It queues with the agent's reads, so it runs after the `mark_read`
    /// that it undoes, which may still be under way, and before the agent next checks for mail.
    pub(crate) async fn take_back(&self, agent: &str, token: &str) -> Result<()> {
        let _front = self.shared.readers.reach_front(agent).await;
        self.mark_unread(token).await
    }
}
