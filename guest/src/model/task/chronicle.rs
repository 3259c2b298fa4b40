//! When tasks changed their state, in a room that lands work. It is gathered while the plan is read, and is no fact.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::status::{State, Status};

/// This is enough for a job of several thousand tasks. Older events are forgotten.
const MAX_EVENTS: usize = 50_000;

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Chronicle {
    /// Oldest first.
    pub events: VecDeque<Event>,
    /// When the queue began to wait for a person, and when that ended if it has.
    pub hindered: Vec<(u64, Option<u64>)>,
}

/// A change of a task's state, or a check of it that has turned out to be flaky.
#[derive(Clone, Deserialize, Serialize)]
pub struct Event {
    /// The task's place in the plan.
    pub place: usize,
    pub seq: u64,
    pub at_ms: u64,
    pub before: State,
    pub after: State,
    /// Who holds it from now on, or else who did until now.
    pub holder: Option<Box<str>>,
    pub is_newly_flaky: bool,
}

impl Chronicle {
    pub fn note_status(&mut self, place: usize, seq: u64, at_ms: u64, before: &Status, after: &Status) {
        let is_newly_flaky = after.is_flaky && !before.is_flaky;
        if before.state == after.state && before.holder == after.holder && !is_newly_flaky {
            return;
        }
        if self.events.len() == MAX_EVENTS {
            self.events.pop_front();
        }
        let holder = after.holder.as_deref().or(before.holder.as_deref()).map(Into::into);
        let (before, after) = (before.state, after.state);
        self.events.push_back(Event { place, seq, at_ms, before, after, holder, is_newly_flaky });
    }

    pub fn note_queue(&mut self, at_ms: u64, is_hindered: bool) {
        match self.hindered.last_mut() {
            Some((_, end @ None)) => *end = (!is_hindered).then_some(at_ms),
            _ if is_hindered => self.hindered.push((at_ms, None)),
            _ => {}
        }
    }

    /// The events from this time on, oldest first.
    pub fn since(&self, from_ms: u64) -> impl DoubleEndedIterator<Item = &Event> {
        self.events.range(self.events.partition_point(|event| event.at_ms < from_ms)..)
    }
}
