//! Waiting for unread messages. The guest decides what is unread; this only sleeps and looks again.

use std::time::Duration;

use serde::Serialize;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::backend::files::locks::Reading;
use crate::types::{Look, Message, Silence, UnreadQuery, WaitResult};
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
    _reading: Reading,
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
        let mut changes = self.changes();
        loop {
            let reading = self.read_as(&query.agent_name).await;
            let Look { mail, token, rooms } = self.poll_wait(query, Instant::now() >= deadline).await?;
            if let Some(result) = mail {
                let delivery = token.zip(result.messages.first()).map(|(token, first)| Delivery {
                    rooms: self.clone(),
                    agent: query.agent_name.clone(),
                    token,
                    first_id: first.id.clone(),
                    counts_when_written: true,
                    crossing: CROSSING,
                    _reading: reading,
                });
                return Ok((self.mail(result), delivery));
            }
            drop(reading);
            let change = tokio::time::timeout_at(deadline, changes.next(&rooms, query.room_name.is_none()));
            let woken = async {
                let _ = change.await;
                self.give_way().await;
            };
            if abandon.run_until_cancelled(woken).await.is_none() {
                let (messages, has_new_messages, has_more, storage_warning) = Default::default();
                let silence = Some(self.end_wait(query).await?);
                return Ok((
                    Mail { messages, has_new_messages, timed_out: true, has_more, storage_warning, silence },
                    None,
                ));
            }
        }
    }

    fn mail(&self, result: WaitResult) -> Mail {
        let WaitResult {
            messages,
            has_new_messages,
            timed_out,
            has_more,
            storage_warning,
            warning,
            waiting_agents,
            hint,
        } = result;
        let storage_warning = self.0.unsaved.borrow().clone().filter(|_| has_new_messages).or(storage_warning);
        let silence = timed_out.then_some(Silence { warning, waiting_agents, hint });
        Mail { messages, has_new_messages, timed_out, has_more, storage_warning, silence }
    }
}
