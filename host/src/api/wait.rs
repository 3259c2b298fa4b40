//! Waiting for unread messages. The guest decides what is unread; this only sleeps and looks again.

use std::time::Duration;

use serde::Serialize;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::api::reading::ReadingTurn;
use crate::types::{Message, Silence, Unread, UnreadQuery};
use crate::{Error, Result, Rooms};

/// Unless a client is known to differ.
pub(crate) const CROSSING: Duration = Duration::from_secs(1);

/// What a wait ends with.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Mail {
    /// Oldest first.
    pub messages: Vec<Message>,
    /// Whether `messages` has any.
    pub has_new_messages: bool,
    /// Whether the time ran out first.
    pub timed_out: bool,
    /// Whether more are unread.
    pub has_more: bool,
    /// Present when a room cannot be read, or its log has lines that are not messages.
    pub storage_warning: Option<String>,
    /// Present when the time ran out.
    #[serde(flatten)]
    pub silence: Option<Silence>,
}

/// Messages on their way to their reader. Dropping this leaves them unread.
pub(crate) struct Delivery {
    rooms: Rooms,
    pub agent: String,
    pub token: String,
    pub first_id: String,
    /// False when something other than the writing of the reply will show that they arrived.
    pub counts_when_written: bool,
    /// For how long after that a cancellation takes them back.
    pub crossing: Duration,
    /// Keeps the agent's other waits from finding the same messages meanwhile.
    _turn: ReadingTurn,
}

impl Delivery {
    pub async fn complete(self) -> Result<()> {
        let marked = self.rooms.mark_read(&self.token).await;
        self.rooms.0.unsaved.send_replace(marked.as_ref().err().map(unsaved_position));
        marked
    }
}

pub(crate) fn unsaved_position(error: &Error) -> String {
    format!("The read position could not be saved, so these messages will come again: {}", error.message)
}

impl Rooms {
    /// Waits until there are unread messages, for 30 seconds unless `timeout` says otherwise, and marks
    /// them read. To mark them only once they are handled, use [`Rooms::peek_unread`] and [`Rooms::mark_read`].
    ///
    /// Needs a Tokio runtime with time enabled.
    pub async fn wait_for_messages(&self, query: &UnreadQuery, timeout: Option<Duration>) -> Result<Mail> {
        let seconds = timeout.map(|timeout| timeout.as_secs_f64());
        let (mail, delivery) = self.wait(query, seconds, &CancellationToken::new()).await?;
        if let Some(delivery) = delivery {
            delivery.complete().await?;
        }
        Ok(mail)
    }

    pub(crate) async fn wait(
        &self,
        query: &UnreadQuery,
        seconds: Option<f64>,
        abandon: &CancellationToken,
    ) -> Result<(Mail, Option<Delivery>)> {
        let deadline = Instant::now() + Duration::from_millis(self.begin_wait(query, seconds).await?);
        let mut changes = self.0.watcher.subscribe();
        let storage_warning = loop {
            let turn = self.reading_turn(&query.agent_name).await;
            let unread = self.peek_unread(query, true).await?;
            if !unread.messages.is_empty() {
                let Unread { messages, has_more, token, warning, .. } = unread;
                let (storage_warning, first_id) = (self.0.unsaved.borrow().clone().or(warning), messages[0].id.clone());
                let mail = Mail {
                    messages,
                    has_new_messages: true,
                    timed_out: false,
                    has_more,
                    storage_warning,
                    silence: None,
                };
                return Ok((
                    mail,
                    Some(Delivery {
                        rooms: self.clone(),
                        agent: query.agent_name.clone(),
                        token,
                        first_id,
                        counts_when_written: true,
                        crossing: CROSSING,
                        _turn: turn,
                    }),
                ));
            } else if Instant::now() >= deadline {
                break unread.warning;
            }
            drop(turn);
            let change = tokio::time::timeout_at(deadline, changes.next(&unread.rooms, query.room_name.is_none()));
            if abandon.run_until_cancelled(change).await.is_none() {
                break unread.warning;
            }
        };
        let silence = Some(self.end_wait(query).await?);
        Ok((
            Mail {
                messages: Vec::new(),
                has_new_messages: false,
                timed_out: true,
                has_more: false,
                storage_warning,
                silence,
            },
            None,
        ))
    }
}
