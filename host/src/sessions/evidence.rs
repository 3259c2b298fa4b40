//! The one rule for delivery: mail is read once there is evidence that the model has it, and not before.
//!
//! | Mail goes out | Evidence |
//! |---|---|
//! | In a wait's reply, where hooks run | A hook is shown the reply, outside any subagent |
//! | The same, after so long that the model may have moved on | The client's transcript has it as input to the model |
//! | In a wait's reply, where no hooks run | It was written, and no cancellation crossed it |
//! | In a hook's output | It was printed, for the hook's own client, at an event whose output the model gets |
//! | In the prompt of a turn that `run` starts | The model calls a tool, or the turn ends well |
//!
//! Without evidence it goes out again, but the third time counts whatever happens.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};

use super::conversation::Conversation;
use super::notes::Note;
use crate::Rooms;
use crate::api::wait::Delivery;
use crate::clients::event::Event;
use crate::clients::vendors::{Moment, Vendor};
use crate::tools::Handover;

pub const MAX_SHOWINGS: u32 = 3;
/// For this long after a reply, its evidence is more likely on its way than lacking.
const IN_FLIGHT: Duration = Duration::from_secs(5);
const OFFERS_KEPT: usize = 16;
const LOOK_FOR_A_NEW_TURN_EVERY: Duration = Duration::from_millis(500);

/// A reply that has gone out, whose messages are still unread.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Offer {
    agent: String,
    token: String,
    /// Of its first message.
    id: String,
    showings: u32,
    /// Absent once its turn is over.
    made_at: Option<SystemTime>,
    /// Present when only the transcript, from this offset on, can tell.
    transcript_offset: Option<u64>,
}

pub struct Witnessed {
    vendor: &'static dyn Vendor,
    /// Present where hooks run, with the turn in which the wait began.
    hooked: Option<(Note<Conversation>, u64)>,
    started: Instant,
}

impl Witnessed {
    pub async fn begin(rooms: &Rooms, vendor: &'static dyn Vendor, note: Option<Note<Conversation>>) -> Self {
        let hooked = note.map(|note| (note.read().boundaries, note)).filter(|(boundaries, _)| *boundaries > 0);
        if let Some((_, note)) = &hooked {
            confirm(rooms, note, |_| false).await;
        }
        Self { vendor, hooked: hooked.map(|(boundaries, note)| (note, boundaries)), started: Instant::now() }
    }
}

impl Handover for Witnessed {
    /// Some clients never cancel a wait that its turn has left behind.
    fn abandoned(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            let Some((note, boundaries)) = self.hooked.as_ref().filter(|_| !self.vendor.delivers_late_replies()) else {
                return std::future::pending().await;
            };
            while note.read().boundaries == *boundaries {
                tokio::time::sleep(LOOK_FOR_A_NEW_TURN_EVERY).await;
            }
        })
    }

    fn offer(&self, mut delivery: Delivery) -> Delivery {
        delivery.crossing = self.vendor.crossing();
        let Some((note, boundaries)) = &self.hooked else { return delivery };
        let is_late = self.vendor.may_stop_listening_after().is_some_and(|limit| self.started.elapsed() > limit);
        let left_to_hooks = note.update(|conversation| {
            if conversation.boundaries != *boundaries && !self.vendor.delivers_late_replies() {
                return true;
            }
            let offers = &mut conversation.offers;
            let earlier =
                offers.iter().position(|offer| offer.id == delivery.first_id && offer.agent == delivery.agent);
            let showings = earlier.map_or(0, |at| offers.remove(at).showings) + 1;
            let transcript = conversation.transcript.as_ref().filter(|_| is_late);
            offers.extend((showings < MAX_SHOWINGS).then(|| Offer {
                agent: delivery.agent.clone(),
                token: delivery.token.clone(),
                id: delivery.first_id.clone(),
                showings,
                made_at: Some(SystemTime::now()),
                transcript_offset: transcript.map(|file| file.metadata().map_or(0, |file| file.len())),
            }));
            offers.drain(..offers.len().saturating_sub(OFFERS_KEPT));
            showings < MAX_SHOWINGS
        });
        delivery.counts_when_written = !left_to_hooks.unwrap_or(false);
        delivery
    }
}

/// Takes in what an event says about replies and turns. `subagent_as` is present within a subagent, with the
/// name that is its own.
pub async fn witness(rooms: &Rooms, note: &Note<Conversation>, event: &Event, subagent_as: Option<Option<&str>>) {
    let is_for_reader = |offer: &Offer| subagent_as.is_none_or(|own| own == Some(&offer.agent));
    confirm(rooms, note, |offer| is_for_reader(offer) && event.shows(&offer.id)).await;
    if subagent_as.is_some() {
        // What a subagent saw of its parent's mail is no showing.
        let _ = note.update(|conversation| conversation.offers.retain(|offer| !event.shows(&offer.id)));
    }
}

async fn confirm(rooms: &Rooms, note: &Note<Conversation>, was_shown: impl Fn(&Offer) -> bool) {
    let Conversation { offers, transcript, .. } = note.read();
    for offer in offers {
        let is_input = |line: String| line.contains(r#""type":"response_item""#) && line.contains(&offer.id);
        let is_proven = match transcript.as_deref().zip(offer.transcript_offset) {
            Some((transcript, offset)) => transcript_from(transcript, offset).any(is_input),
            None => was_shown(&offer),
        };
        // A position that fails to move only repeats the mail.
        if is_proven && rooms.mark_read(&offer.token).await.is_ok() {
            let _ = note.update(|conversation| conversation.offers.retain(|other| other.token != offer.token));
        }
    }
}

pub fn transcript_from(path: &Path, offset: u64) -> impl Iterator<Item = String> + use<> {
    let file = File::open(path).and_then(|mut file| file.seek(SeekFrom::Start(offset)).map(|_| BufReader::new(file)));
    let lines = file.into_iter().flat_map(|file| file.split(b'\n')).map_while(Result::ok);
    lines.map(|line| String::from_utf8_lossy(&line).into_owned())
}

impl Conversation {
    /// Notes that a turn starts or ends, which is also the end of the waits that began before.
    pub fn cross(&mut self, vendor: &dyn Vendor, event: &Event, moment: Moment) {
        self.boundaries +=
            u64::from(self.boundaries == 0 || !matches!(moment, Moment::AfterTool) && !event.is_compaction());
        self.transcript = event.transcript().map(Into::into).or(self.transcript.take());
        match moment {
            Moment::SessionStart if !event.is_compaction() => self.is_idle = true,
            Moment::Prompt | Moment::AfterTool => self.is_idle = false,
            _ => {}
        }
        if moment == Moment::Prompt {
            self.ended_turn = self.turn.take().filter(|last| Some(last) != event.turn_id.as_ref());
            self.turn.clone_from(&event.turn_id);
        }
        if moment != Moment::AfterTool && !vendor.delivers_late_replies() {
            self.offers.iter_mut().for_each(|offer| offer.made_at = None);
        }
    }

    /// Notes that the hooks have let a turn end.
    pub fn rest(&mut self, event: &Event) {
        (self.is_idle, self.ended_turn) = (true, event.turn_id.clone());
    }

    /// Whether a hook must leave mail alone for now: a reply has just taken it, or the event comes from a call
    /// that outlived its turn, where the model would not get our output.
    pub fn holds_back(&self, agent: &str, event: &Event, moment: Moment) -> bool {
        let is_fresh =
            |offer: &Offer| offer.made_at.and_then(|at| at.elapsed().ok()).is_some_and(|age| age < IN_FLIGHT);
        self.offers.iter().any(|offer| offer.agent == agent && is_fresh(offer))
            || (moment == Moment::AfterTool && event.turn_id.is_some() && event.turn_id == self.ended_turn)
    }
}
