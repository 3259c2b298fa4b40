//! A send in one round trip. The statement that stores the messages also checks what the rule has read, records the
//! sender's activity, and brings the room's changes and the addressees' presence.

use std::rc::Rc;

use super::encoding::hashes_of;
use super::guess::Guess;
use super::remote::{self, Append, NewRow, Posted, Posting};
use super::room::Snapshot;
use super::state::RoomState;
use super::{Hosted, Work, writing};
use crate::model::addressing;
use crate::model::error::{Error, Kind, Result};
use crate::model::names::RoomName;
use crate::model::presence::PresenceEvent;
use crate::model::record::{self, Record, id_hash};
use crate::store::Tag;

/// A receipt says of no more addressees than this whether they are offline.
const MAX_ADDRESSEES: usize = 100;

/// What is kept while a send is under way.
#[derive(Default)]
pub struct Sending {
    /// Who has acted, and when. It is held back so that it can go with the messages.
    pub activity: Option<(String, u64)>,
}

impl Hosted {
    pub(super) fn send(&self, name: &RoomName, work: &mut Work) -> Result<()> {
        self.sending.replace(Some(Sending::default()));
        let outcome = self.send_on_a_guess(name, work).unwrap_or_else(|| self.run(Snapshot::open(self, name)?, work));
        let activity = self.sending.take().and_then(|sending| sending.activity);
        // Activity is only a hint, and is not worth a second wait for a database that has just failed.
        if let Some((agent, acted_ms)) = activity
            && !outcome.as_ref().is_err_and(Error::is_storage_failure)
        {
            let _ = self.set_presence(&agent, PresenceEvent::Acted, acted_ms);
        }
        outcome
    }

    /// Gives `None` if the work has to run again, on the room as it is now.
    fn send_on_a_guess(&self, name: &RoomName, work: &mut Work) -> Option<Result<()>> {
        let remembered = self.rooms.borrow_mut().remembered(name)?;
        self.forget_presence();
        let mut snapshot = Snapshot::guess(self, name, remembered);
        match work(&mut snapshot) {
            Err(error) if error.kind == Kind::Overtaken => None,
            outcome if snapshot.has_written => Some(outcome),
            Err(error) if matches!(error.kind, Kind::Storage | Kind::OutcomeUnknown) => {
                self.rooms.borrow_mut().remove(name);
                Some(Err(error))
            }
            // Nothing has checked the guess, so neither a refusal nor a result can be trusted.
            _ => None,
        }
    }

    /// Stores the messages of a send. `unless` is that of a post, or `None` for an append.
    pub(super) fn post(
        &self,
        name: &RoomName,
        state: Rc<RoomState>,
        guess: Option<Guess>,
        records: &mut [Record],
        unless: Option<&[Tag]>,
    ) -> Result<()> {
        let post = self.post_of(&state, guess.as_ref(), records, unless)?;
        let Posted { first_seq, view, signs } = self.remote.post(name, &post)?;
        // The cache lets go of the state first, so that it is not copied.
        self.rooms.borrow_mut().remove(name);
        // A view that cannot be taken in must not fail a send that is stored. The next fetch reports the fault.
        let view = view.filter(|view| view.name == **name);
        let state = view.and_then(|view| self.take_in(Some(state), view).ok());
        let Some(first_seq) = first_seq else {
            // After a lost race there is a pause, and so only the view for a wrong guess is new enough to use.
            match state {
                Some(state) if guess.is_some() => {
                    self.rooms.borrow_mut().put_ahead(name, state, self.runtime.call_number());
                }
                Some(state) => drop(self.rooms.borrow_mut().put(name, state)),
                None => {}
            }
            return Err(Error::overtaken());
        };
        record::number(records, first_seq);
        self.presence.add(post.signs_of, signs);
        if post.acted_ms.is_some() {
            self.sending.replace(Some(Sending::default()));
        }
        if let Some(mut state) = state
            && state.add_own_rows(first_seq, numbered(post.append.rows, first_seq)).is_ok()
        {
            self.rooms.borrow_mut().put(name, state);
        }
        Ok(())
    }

    fn post_of(
        &self,
        state: &RoomState,
        guess: Option<&Guess>,
        records: &mut [Record],
        unless: Option<&[Tag]>,
    ) -> Result<Posting> {
        record::number(records, state.head.last_seq + 1);
        let rows = writing::new_rows(&self.runtime, records)?;
        let first = &records[0];
        let sender = &*first.agent_name;
        let unless = unless.filter(|_| !guess.is_some_and(Guess::needs_all_messages));
        // With the id among the tags, two attempts at one post cannot both be stored.
        let unless = unless.map(|tags| hashes_of(tags.iter().copied().chain([Tag::Id(&first.id)])));
        let sending = self.sending.borrow();
        let activity = sending.as_ref().and_then(|sending| sending.activity.as_ref());
        Ok(Posting {
            known: state.known,
            append: Append { rows, unless },
            id: id_hash(&first.id),
            sender: sender.into(),
            premises: guess.map(|guess| guess.premises(state, sender)),
            acted_ms: activity.filter(|(agent, _)| agent == sender).map(|(_, acted_ms)| *acted_ms),
            signs_of: addressing::addressees(first, &state.members).take(MAX_ADDRESSEES).cloned().collect(),
        })
    }
}

/// New rows as the database would give them back.
fn numbered(rows: Vec<NewRow>, first_seq: u64) -> Vec<remote::Row> {
    let row =
        |(NewRow { summary, line, .. }, seq)| remote::Row { seq, summary, size: line.len() as u32, line: Some(line) };
    rows.into_iter().zip(first_seq..).map(row).collect()
}
