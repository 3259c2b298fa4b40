//! Waiting for messages, tasks and claims. The guest decides what there is; this only sleeps and looks again.

use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::backend::Reading;
use crate::types::{ClaimOutcome, Look, Silence, Taken, UnreadQuery, WaitResult};
use crate::{Error, Result, Rooms};

/// Unless a client is known to differ.
pub(crate) const CROSSING: Duration = Duration::from_secs(1);

const CLAIM_AGAIN_EVERY: Duration = Duration::from_millis(50);

/// What a claim asks for.
pub(crate) struct Wanted<'a> {
    pub agent: &'a str,
    pub room: &'a str,
    pub keys: &'a [String],
    pub ttl: Option<u32>,
    pub note: Option<&'a str>,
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
        self.rooms.shared.unsaved.send_replace(marked.as_ref().err().map(unsaved_position));
        marked
    }
}

pub(crate) fn unsaved_position(error: &Error) -> String {
    format!("The read position could not be saved, so these messages will come again: {}", error.message)
}

impl Rooms {
    /// In the agent's turn: after the marking that it undoes, which may be on its way, and before the next look.
    pub(crate) async fn take_back(&self, agent: &str, token: &str) -> Result<()> {
        let _front = self.shared.readers.reach_front(agent).await;
        self.mark_unread(token).await
    }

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

    /// Like [`Rooms::take_task`], but waits until there is a task or another reason to return, for 30 seconds
    /// unless `timeout` says otherwise.
    pub async fn wait_for_task(
        &self,
        agent: &str,
        room: &str,
        id: Option<&str>,
        timeout: Option<Duration>,
    ) -> Result<Taken> {
        self.await_task(agent, room, id, timeout.map(|timeout| timeout.as_secs_f64()), &CancellationToken::new()).await
    }

    pub(crate) async fn await_task(
        &self,
        agent: &str,
        room: &str,
        id: Option<&str>,
        seconds: Option<f64>,
        abandon: &CancellationToken,
    ) -> Result<Taken> {
        let (ms, mut changes) = (self.timeout_ms(seconds).await?, self.changes());
        let (deadline, watched) = (Instant::now() + Duration::from_millis(ms), [room.to_owned()]);
        let (mut taken, mut is_over) = (self.take_task(agent, room, id).await?, ms == 0);
        while matches!(taken, Taken::TimedOut(_)) && !is_over {
            is_over = Instant::now() >= deadline;
            taken = self.poll_task(agent, room, id, is_over).await?;
            let change = tokio::time::timeout_at(deadline, changes.next(&watched, false));
            if matches!(taken, Taken::TimedOut(_)) && abandon.run_until_cancelled(change).await.is_none() {
                return self.end_wait(&UnreadQuery::new(agent, Some(room))).await.map(|_| taken);
            }
        }
        Ok(taken)
    }

    /// Like [`Rooms::claim`], but waits up to `timeout` for keys that others hold.
    pub async fn wait_for_claim(
        &self,
        agent: &str,
        room: &str,
        keys: &[String],
        ttl: Option<u32>,
        note: Option<&str>,
        timeout: Duration,
    ) -> Result<ClaimOutcome> {
        let wanted = Wanted { agent, room, keys, ttl, note };
        self.await_claim(wanted, timeout.as_secs_f64(), &CancellationToken::new()).await
    }

    /// Keys lapse with no file event, so this asks again and again.
    pub(crate) async fn await_claim(
        &self,
        Wanted { agent, room, keys, ttl, note }: Wanted<'_>,
        seconds: f64,
        abandon: &CancellationToken,
    ) -> Result<ClaimOutcome> {
        let deadline = Instant::now() + Duration::from_millis(self.timeout_ms(Some(seconds)).await?);
        let mut outcome = self.claim(agent, room, keys, ttl, note).await?;
        while !outcome.granted && Instant::now() < deadline {
            let rest = tokio::time::sleep_until(deadline.min(Instant::now() + CLAIM_AGAIN_EVERY));
            if abandon.run_until_cancelled(rest).await.is_none() {
                break;
            }
            outcome = self.poll_claim(agent, room, keys, ttl, note).await?;
        }
        Ok(outcome)
    }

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
                let unsaved = self.shared.unsaved.borrow().clone().filter(|_| result.has_new_messages);
                return Ok((WaitResult { storage_warning: unsaved.or(result.storage_warning), ..result }, delivery));
            }
            drop(reading);
            let change = tokio::time::timeout_at(deadline, changes.next(&rooms, query.room_name.is_none()));
            let woken = async {
                let _ = change.await;
                self.give_way().await;
            };
            if abandon.run_until_cancelled(woken).await.is_none() {
                let (messages, has_new_messages, has_more, storage_warning) = Default::default();
                let Silence { warning, waiting_agents, hint } = self.end_wait(query).await?;
                return Ok((
                    WaitResult {
                        messages,
                        has_new_messages,
                        timed_out: true,
                        has_more,
                        storage_warning,
                        warning,
                        waiting_agents,
                        hint,
                    },
                    None,
                ));
            }
        }
    }
}
