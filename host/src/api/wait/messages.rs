//! Waiting for unread messages.

use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::delivery::Delivery;
use crate::types::{Look, Silence, UnreadQuery, WaitResult};
use crate::{Result, Rooms};

impl Rooms {
    /// Waits until there are unread messages, for 30 seconds unless `timeout` says otherwise, and marks
    /// them read. To mark them only once they are handled, use [`Rooms::peek_unread`] and [`Rooms::mark_read`].
    ///
    /// Needs a Tokio runtime with time enabled.
    pub async fn wait_for_messages(&self, query: &UnreadQuery, timeout: Option<Duration>) -> Result<WaitResult> {
        let seconds = timeout.map(|timeout| timeout.as_secs_f64());
        let (mail, delivery) = self.wait(query, seconds, &CancellationToken::new()).await?;
        if let Some(delivery) = delivery {
            delivery.complete().await?;
        }
        Ok(mail)
    }

    /// Waits for messages, which stay unread until the [`Delivery`] is completed. Cancelling `abandon` ends the wait
    /// as if it had timed out.
    pub(crate) async fn wait(
        &self,
        query: &UnreadQuery,
        seconds: Option<f64>,
        abandon: &CancellationToken,
    ) -> Result<(WaitResult, Option<Delivery>)> {
        let deadline = Instant::now() + Duration::from_millis(self.begin_wait(query, seconds).await?);
        let mut changes = self.changes();
        loop {
            let mut reading = self.read_as(&query.agent_name).await;
            let Look { mail, token, rooms } = self.poll_wait(query, Instant::now() >= deadline).await?;
            reading.has_looked();
            if let Some(mut mail) = mail {
                self.warn_of_unsaved_position(&mut mail);
                let delivery = match (token, mail.messages.first()) {
                    (Some(token), Some(first)) => {
                        Some(Delivery::new(self, &query.agent_name, token, &first.id, reading))
                    }
                    _ => None,
                };
                return Ok((mail, delivery));
            }
            drop(reading);

            let change = tokio::time::timeout_at(deadline, changes.next(&rooms, query.room_name.is_none()));
            let woken = async {
                // A change and the deadline both call for another poll.
                let _ = change.await;
                self.yield_to_others().await;
            };
            if abandon.run_until_cancelled(woken).await.is_none() {
                let silence = self.end_wait(query).await?;
                return Ok((timed_out(silence), None));
            }
        }
    }

    fn warn_of_unsaved_position(&self, mail: &mut WaitResult) {
        let warning = self.shared.unsaved_warning.borrow();
        if mail.has_new_messages && warning.is_some() {
            mail.storage_warning.clone_from(&warning);
        }
    }
}

fn timed_out(Silence { warning, waiting_agents, hint }: Silence) -> WaitResult {
    WaitResult {
        messages: Vec::new(),
        has_new_messages: false,
        timed_out: true,
        has_more: false,
        storage_warning: None,
        warning,
        waiting_agents,
        hint,
    }
}
