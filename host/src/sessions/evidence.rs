//! The one rule for delivery: mail is marked read once there is evidence that the model has it, and not before.
//!
//! | How the mail goes out | The evidence |
//! |---|---|
//! | In a wait's reply, where hooks run | A hook outside any subagent is shown the reply |
//! | The same, but so late that the model may have moved on | The transcript has the reply as an input to the model |
//! | In a wait's reply, where no hooks run | The reply was written, and the client did not cancel the call just then |
//! | In a hook's output | It was printed for the hook's own client, at an event whose output the model gets |
//! | In the prompt of a turn that `run` starts | The model calls a tool, or the turn succeeds |
//!
//! Mail without evidence goes out again. If a model asks for the same mail three times within one turn, it is getting
//! replies that its hooks are not shown, so the third reply is judged as if no hooks ran.

use std::time::{Duration, Instant, SystemTime};

use futures::future::BoxFuture;

use super::conversation::{Conversation, UnconfirmedReply};
use super::store::Record;
use crate::Rooms;
use crate::api::wait::Delivery;
use crate::clients::{Client, HookEvent, transcript};
use crate::minor_failures::tolerate;
use crate::tools::WaitObserver;

/// After this many replies with the same messages, we stop looking for evidence that the client does not give.
pub const MAX_SHOWINGS: u32 = 3;
const MAX_UNCONFIRMED_REPLIES: usize = 16;
const TURN_POLL_INTERVAL: Duration = Duration::from_millis(500);

/// Follows one wait of a known client, and decides what will count as evidence for its reply.
pub struct DeliveryTracker {
    client: Client,
    /// Present where hooks run.
    turn: Option<HookedTurn>,
    started: Instant,
}

/// The turn in which a wait began.
struct HookedTurn {
    conversation: Record<Conversation>,
    /// The conversation's count of boundaries at that time.
    boundaries: u64,
}

impl DeliveryTracker {
    pub async fn begin(rooms: &Rooms, client: Client, conversation: Option<Record<Conversation>>) -> Self {
        let mut turn = None;
        if let Some(conversation) = conversation {
            let boundaries = conversation.read().boundaries;
            if boundaries > 0 {
                // The transcript may confirm an earlier reply, whose messages this wait would otherwise repeat.
                confirm_replies(rooms, &conversation, |_| false).await;
                turn = Some(HookedTurn { conversation, boundaries });
            }
        }
        Self { client, turn, started: Instant::now() }
    }

    /// Records a reply for the hooks to confirm. Returns whether its messages are to stay unread until they do.
    fn leave_to_hooks(&self, turn: &HookedTurn, conversation: &mut Conversation, delivery: &Delivery) -> bool {
        let calls = &self.client.calls;
        if conversation.boundaries != turn.boundaries && !calls.delivers_late_replies {
            // The turn is over, so the model will never see this reply, and it is not counted as a showing.
            return true;
        }
        let replies = &mut conversation.unconfirmed;
        let earlier = replies
            .iter()
            .position(|reply| reply.first_message_id == delivery.first_id && reply.agent == delivery.agent);
        let showings = earlier.map_or(0, |index| replies.remove(index).showings) + 1;
        if showings >= MAX_SHOWINGS {
            return false;
        }
        let is_late = calls.may_stop_listening_after.as_ref().is_some_and(|limit| self.started.elapsed() > limit.get());
        replies.push(UnconfirmedReply {
            agent: delivery.agent.clone(),
            token: delivery.token.clone(),
            first_message_id: delivery.first_id.clone(),
            showings,
            sent_at: Some(SystemTime::now()),
            transcript_offset: if is_late { conversation.transcript.as_deref().map(transcript::size) } else { None },
        });
        replies.drain(..replies.len().saturating_sub(MAX_UNCONFIRMED_REPLIES));
        true
    }
}

impl WaitObserver for DeliveryTracker {
    /// Some clients never cancel a wait that has outlived its turn, so we watch for the end of the turn.
    fn abandoned(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            match &self.turn {
                Some(turn) if !self.client.calls.delivers_late_replies => {
                    while turn.conversation.read().boundaries == turn.boundaries {
                        tokio::time::sleep(TURN_POLL_INTERVAL).await;
                    }
                }
                _ => std::future::pending().await,
            }
        })
    }

    fn offer(&self, mut delivery: Delivery) -> Delivery {
        if let Some(window) = self.client.calls.cancellation_window {
            delivery.cancel_window = window;
        }
        if let Some(turn) = &self.turn {
            let is_left_to_hooks =
                turn.conversation.try_update(|conversation| self.leave_to_hooks(turn, conversation, &delivery));
            delivery.counts_when_written = is_left_to_hooks != Some(true);
        }
        delivery
    }
}

/// Whose model a hook's event was shown to.
pub enum Viewer<'a> {
    Session,
    /// A subagent, with the agent name that is its own, if it has one.
    Subagent(Option<&'a str>),
}

/// Marks read the messages of each reply that an event shows the model to have.
pub async fn confirm_by_event(
    rooms: &impl ReadPositions,
    record: &Record<Conversation>,
    event: &HookEvent,
    viewer: Viewer<'_>,
) {
    let is_shown = |reply: &UnconfirmedReply| event.shows_model(&reply.first_message_id);
    match viewer {
        Viewer::Session => confirm_replies(rooms, record, is_shown).await,
        Viewer::Subagent(own_name) => {
            confirm_replies(rooms, record, |reply| own_name == Some(&reply.agent) && is_shown(reply)).await;
            // What a subagent saw of its parent's mail stays unread, and does not count as a showing.
            record.try_update(|conversation| conversation.unconfirmed.retain(|reply| !is_shown(reply)));
        }
    }
}

async fn confirm_replies(
    rooms: &impl ReadPositions,
    record: &Record<Conversation>,
    is_shown: impl Fn(&UnconfirmedReply) -> bool,
) {
    let conversation = record.read();
    for reply in &conversation.unconfirmed {
        let is_confirmed = match (&conversation.transcript, reply.transcript_offset) {
            (Some(path), Some(offset)) => transcript::has_model_input(path, offset, &reply.first_message_id),
            _ => is_shown(reply),
        };
        if is_confirmed && mark_read(rooms, &reply.token).await {
            record.try_update(|conversation| conversation.unconfirmed.retain(|other| other.token != reply.token));
        }
    }
}

/// Where messages are marked read: in [`Rooms`], or in the rooms that another process has open.
pub trait ReadPositions {
    async fn mark_read(&self, token: &str) -> anyhow::Result<()>;
}

impl ReadPositions for Rooms {
    async fn mark_read(&self, token: &str) -> anyhow::Result<()> {
        Ok(Rooms::mark_read(self, token).await?)
    }
}

/// Returns whether it worked. A failure is only logged, since all that it does is make the mail come again.
pub async fn mark_read(rooms: &impl ReadPositions, token: &str) -> bool {
    tolerate("mark messages read", rooms.mark_read(token).await).is_some()
}
