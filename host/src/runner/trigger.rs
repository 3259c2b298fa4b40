//! Waiting, without spending a token, until the component says that the agent gets a turn.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::event::{Event, EventSink, IdleReason};
use super::job::Job;
use crate::backend::changes::Changes;
use crate::minor_failures::tolerate;
use crate::sessions::Record;
use crate::types::{NextStep, Turn, TurnQuery, UnreadQuery};
use crate::{ErrorKind, Result, Rooms};

/// Messages that follow each other closely get one turn. Such a burst is over after this much silence.
const BURST_SILENCE: Duration = Duration::from_millis(100);
/// A turn waits no longer than this for a burst to end.
const LONGEST_BURST: Duration = Duration::from_secs(2);

pub struct Trigger<'a> {
    rooms: &'a Rooms,
    job: &'a Job,
    events: &'a EventSink,
    /// The component's counts of this agent's turns, and the file that carries them over a restart.
    memory: Option<String>,
    saved_memory: Record<Option<String>>,
    is_starting: bool,
    held_task: Option<String>,
    /// The rooms in which the agent could get mail.
    watched_rooms: Vec<String>,
    last_idle_reason: Option<IdleReason>,
}

impl<'a> Trigger<'a> {
    pub fn new(rooms: &'a Rooms, job: &'a Job, saved_memory: Record<Option<String>>, events: &'a EventSink) -> Self {
        Self {
            rooms,
            job,
            events,
            memory: saved_memory.read(),
            saved_memory,
            is_starting: true,
            held_task: None,
            watched_rooms: Vec::new(),
            last_idle_reason: None,
        }
    }

    /// Gives `None` when the job is over. With `has_prompt`, the user has given a reason for a turn.
    pub async fn next(&mut self, has_prompt: bool) -> Result<Option<Turn>> {
        let mut changes = self.rooms.changes();
        let turn = loop {
            match self.ask(has_prompt).await {
                Ok(NextStep::Turn(turn)) => break turn,
                Ok(NextStep::AllDone) => return Ok(None),
                Ok(NextStep::Rest(rest)) => {
                    if let Some(reason) = rest.reason {
                        self.report_idle(IdleReason::NoTurn(reason));
                    }
                }
                // A database that is down may come back.
                Err(error) if error.kind == ErrorKind::Storage => {
                    self.report_idle(IdleReason::StoreUnavailable(error.message));
                }
                Err(error) => return Err(error),
            }
            changes.next(&self.watched_rooms, true).await;
        };
        self.wait_out_burst(&mut changes).await;
        self.last_idle_reason = None;

        let own_room = UnreadQuery::new(&self.job.agent, Some(&self.job.room));
        tolerate("show that an agent has stopped waiting", self.rooms.end_wait(&own_room).await);
        Ok(Some(turn))
    }

    /// The task that the agent holds, unless that is one to review.
    pub fn held_task(&self) -> Option<&str> {
        self.held_task.as_deref()
    }

    async fn ask(&mut self, has_prompt: bool) -> Result<NextStep> {
        let query = TurnQuery {
            agent_name: self.job.agent.clone(),
            room_name: self.job.room.clone(),
            takes_tasks: self.job.takes_tasks,
            until_done: self.job.until_done,
            has_prompt,
            is_starting: self.is_starting,
            memory: self.memory.clone(),
        };
        let decision = self.rooms.next_turn(&query).await?;
        self.is_starting = false;
        self.held_task = decision.held_task;
        self.watched_rooms = decision.rooms;

        let memory = Some(decision.memory);
        if memory != self.memory {
            self.memory.clone_from(&memory);
            tolerate("save an agent's counts of turns", self.saved_memory.update(|saved| *saved = memory));
        }
        Ok(decision.step)
    }

    async fn wait_out_burst(&self, changes: &mut Changes<'_>) {
        let give_up = Instant::now() + LONGEST_BURST;
        loop {
            let quiet_at = give_up.min(Instant::now() + BURST_SILENCE);
            if timeout_at(quiet_at, changes.relevant(&self.watched_rooms, false)).await.is_err() {
                return;
            }
        }
    }

    fn report_idle(&mut self, reason: IdleReason) {
        if self.last_idle_reason.as_ref() != Some(&reason) {
            self.last_idle_reason = Some(reason.clone());
            (self.events)(Event::Idle(reason));
        }
    }
}
