//! Waiting, without spending a token, until the component has something for the agent to do.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::event::Event;
use super::job::Job;
use super::store::PatientStore;
use crate::Result;
use crate::backend::changes::Changes;
use crate::minor_failures::tolerate;
use crate::sessions::Record;
use crate::types::{Assignment, NextStep, TurnQuery, UnreadQuery};

/// Messages that follow each other closely get one turn. Such a burst is over after this much silence.
const BURST_SILENCE: Duration = Duration::from_millis(100);
/// A turn waits no longer than this for a burst to end.
const LONGEST_BURST: Duration = Duration::from_secs(2);

pub struct Trigger<'a> {
    store: PatientStore<'a>,
    job: &'a Job,
    changes: Changes<'a>,
    /// The component's counts of this agent's turns, and the file that carries them over a restart.
    memory: Option<String>,
    saved_memory: Record<Option<String>>,
    is_starting: bool,
    /// The rooms in which the agent could get mail.
    watched_rooms: Vec<String>,
    last_reason_to_rest: Option<String>,
}

impl<'a> Trigger<'a> {
    pub fn new(store: PatientStore<'a>, job: &'a Job, saved_memory: Record<Option<String>>) -> Self {
        Self {
            store,
            job,
            changes: store.rooms.changes(),
            memory: saved_memory.read(),
            saved_memory,
            is_starting: true,
            watched_rooms: Vec::new(),
            last_reason_to_rest: None,
        }
    }

    /// Asks once what the agent is to do. With `has_prompt`, the user has given a reason for a turn.
    pub async fn ask(&mut self, has_prompt: bool, is_out_of_turns: bool) -> Result<(NextStep, Option<Assignment>)> {
        let query = TurnQuery {
            run: self.job.current_run(),
            has_prompt,
            is_out_of_turns,
            is_starting: self.is_starting,
            memory: self.memory.clone(),
        };
        let rooms = self.store.rooms;
        self.changes = rooms.changes();
        let decision = self.store.call(|| rooms.next_turn(&query)).await?;
        self.is_starting = false;
        self.watched_rooms = decision.rooms;

        let memory = Some(decision.memory);
        if memory != self.memory {
            self.memory.clone_from(&memory);
            tolerate("save an agent's counts of turns", self.saved_memory.update(|saved| *saved = memory));
        }
        Ok((decision.step, decision.assignment))
    }

    /// Makes the next decision tell the agent again of its task, because the last one did not reach its model.
    pub fn start_again(&mut self) {
        self.is_starting = true;
    }

    /// Returns when it is worth asking again. The same reason is not reported twice in a row.
    pub async fn rest(&mut self, reason: Option<String>) {
        if let Some(reason) = reason
            && self.last_reason_to_rest.as_ref() != Some(&reason)
        {
            self.last_reason_to_rest = Some(reason.clone());
            (self.store.events)(Event::Notice(reason));
        }
        self.changes.next(&self.watched_rooms, true).await;
    }

    /// Lets a burst of messages end, so that the coming turn gets all of them.
    pub async fn wake(&mut self) {
        let give_up = Instant::now() + LONGEST_BURST;
        loop {
            let quiet_at = give_up.min(Instant::now() + BURST_SILENCE);
            if timeout_at(quiet_at, self.changes.relevant(&self.watched_rooms, false)).await.is_err() {
                break;
            }
        }
        self.last_reason_to_rest = None;
        let own_room = UnreadQuery::new(self.job.agent(), Some(self.job.room()));
        tolerate("show that an agent has stopped waiting", self.store.rooms.end_wait(&own_room).await);
    }
}
