//! Running a send on the room as it was last seen. What the send reads there becomes the premises of its write.

use std::cell::{Cell, RefCell};

use super::encoding::TagFilter;
use super::remote::Premises;
use super::state::RoomState;
use crate::store::{Select, Tag};

/// What a rule has taken to be true of the messages that it could not see.
#[derive(Default)]
pub struct Guess {
    /// Each is a tag's hash, and the `seq` from which on no message has it.
    absent: RefCell<Vec<(u64, u64)>>,
    /// Set if the rule has read something that any new message could change.
    needs_all_messages: Cell<bool>,
}

impl Guess {
    /// Notes what the answer to a select rests on. Returns true if the select is to be answered with no rows.
    pub fn note(&self, select: &Select, state: &RoomState) -> bool {
        let first_unseen = state.head.last_seq + 1;
        if select.seqs.end <= first_unseen {
            return false;
        }
        let mut filters = select.all.iter().map(|tag| (tag, TagFilter::from(*tag)));
        let Some((tag, filter)) = filters.find(|(_, filter)| filter.is_indexed) else {
            self.needs_all_messages.set(true);
            return false;
        };
        // An idempotency key is nearly always new, and no cache can tell. So the write looks for it instead.
        let is_taken_for_new = matches!(tag, Tag::Key(..));
        let start = if is_taken_for_new { select.seqs.start.min(first_unseen) } else { first_unseen };
        self.absent.borrow_mut().extend(filter.any_of.into_iter().map(|hash| (hash, start)));
        is_taken_for_new
    }

    pub fn needs_all_messages(&self) -> bool {
        self.needs_all_messages.get()
    }

    pub fn premises(&self, state: &RoomState, sender: &str) -> Premises {
        let position = state.stored.get(sender).and_then(|member| member.position.clone());
        Premises { position, absent: self.absent.take() }
    }
}
