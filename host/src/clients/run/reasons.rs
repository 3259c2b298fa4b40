//! Waiting, at no cost, until there is a reason for a turn.

use std::time::Duration;

use tokio::time::Instant;

use super::Job;
use crate::clients::hook::frame;
use crate::types::{MessageV2, Taken, TaskCounts, UnreadQuery};
use crate::{ErrorKind, Result, Rooms};

/// Turns in a row that other agents' mail may start, with no word from a person and no task ending.
const MAX_TURNS_OF_TALK: u32 = 10;
/// A burst is over after this silence, and is waited for no longer than the second time.
const QUIET: Duration = Duration::from_millis(100);
const LONGEST_BURST: Duration = Duration::from_secs(2);

/// What a turn is about, beside whatever mail there is.
#[derive(Default)]
pub struct Reason {
    pub task: Option<Taken>,
    /// The id of a task that the last turn left unfinished.
    pub reminder: Option<String>,
}

/// How often the agent has been told of the task that waits for it.
struct Told {
    /// Its id and its state.
    task: (String, String),
    is_reminded: bool,
    is_marked: bool,
}

pub struct Reasons<'a> {
    rooms: &'a Rooms,
    job: &'a Job,
    told: Option<Told>,
    ended_tasks: u32,
    turns_of_talk: u32,
    /// Those in which it could get mail.
    watched: Vec<String>,
    last_said: String,
}

enum Look {
    Turn(Box<Reason>),
    Idle,
    AllDone,
}

impl<'a> Reasons<'a> {
    pub fn new(rooms: &'a Rooms, job: &'a Job) -> Self {
        Self { rooms, job, told: None, ended_tasks: 0, turns_of_talk: 0, watched: Vec::new(), last_said: String::new() }
    }

    /// `None` when the job is over. With `has_prompt`, the user has given a reason.
    pub async fn next(&mut self, has_prompt: bool) -> Result<Option<Reason>> {
        let mut changes = self.rooms.changes();
        let reason = loop {
            match self.look(has_prompt).await {
                Ok(Look::Turn(reason)) => break *reason,
                Ok(Look::AllDone) => return Ok(None),
                Ok(Look::Idle) => {}
                // A database may come back.
                Err(error) if error.kind == ErrorKind::Storage => {
                    self.say_once(format!("waits for the store: {}", error.message))
                }
                Err(error) => return Err(error),
            }
            changes.next(&self.watched, true).await;
        };
        let give_up = Instant::now() + LONGEST_BURST;
        while tokio::time::timeout_at(give_up.min(Instant::now() + QUIET), changes.relevant(&self.watched, false))
            .await
            .is_ok()
        {}
        self.last_said.clear();
        let _ = self.rooms.end_wait(&UnreadQuery::new(&self.job.agent, Some(&self.job.room))).await;
        Ok(Some(reason))
    }

    async fn look(&mut self, has_prompt: bool) -> Result<Look> {
        let Job { agent, room, .. } = self.job;
        let mail =
            self.rooms.peek_unread_v2(&UnreadQuery { limit: Some(1000), ..frame::addressed(agent) }, false).await?;
        self.watched = mail.rooms;
        let from_a_person = |message: &&MessageV2| message.person == Some(true);
        if let Some(pause) = self.rooms.check_action(agent, &[]).await? {
            self.say_once(format!("rests: {pause}"));
            // The pause itself is a person's word to all.
            let is_asked = mail
                .messages
                .iter()
                .filter(from_a_person)
                .any(|message| !message.mentions.iter().any(|name| name == "all"));
            return Ok(if is_asked { Look::Turn(Box::default()) } else { Look::Idle });
        }
        let TaskCounts { blocked, ready, working, review, done, failed, cancelled } =
            self.rooms.list_tasks(room, None, Some("failed"), None).await?.counts;
        let ended = done + failed + cancelled;
        if std::mem::replace(&mut self.ended_tasks, ended) != ended
            || mail.messages.iter().any(|message| from_a_person(&message))
        {
            self.turns_of_talk = 0;
        }
        let reason = if self.job.takes_tasks { self.look_at_tasks().await? } else { self.stay_in_room().await? };
        if has_prompt || reason.task.is_some() || reason.reminder.is_some() {
            return Ok(Look::Turn(reason.into()));
        } else if !mail.messages.is_empty() && self.turns_of_talk < MAX_TURNS_OF_TALK {
            self.turns_of_talk += 1;
            return Ok(Look::Turn(reason.into()));
        } else if !mail.messages.is_empty() {
            let until = "Its mail stays unread until a person writes to it, or a task ends or comes.";
            self.say_once(format!("rests after {MAX_TURNS_OF_TALK} turns of only talk. {until}"));
        }
        let is_done = self.job.until_done && ended > 0 && blocked + ready + working + review == 0;
        Ok(if is_done { Look::AllDone } else { Look::Idle })
    }

    /// Fails if the agent has been removed from its room, as a look at tasks does.
    async fn stay_in_room(&self) -> Result<Reason> {
        let query =
            UnreadQuery { room_name: Some(self.job.room.clone()), limit: Some(1), ..frame::addressed(&self.job.agent) };
        self.rooms.peek_unread_v2(&query, true).await.map(|_| Reason::default())
    }

    /// It takes a ready task itself, so that of several idle agents only one spends a turn on it.
    async fn look_at_tasks(&mut self) -> Result<Reason> {
        let Job { agent, room, .. } = self.job;
        let taken = self.rooms.poll_task(agent, room, None, false).await?;
        let Some(task) = taken.task.as_ref().map(|task| (task.id.clone(), task.state.clone())) else {
            self.told = None;
            taken.warning.into_iter().for_each(|warning| self.say_once(format!("waits: {warning}")));
            return Ok(Reason::default());
        };
        match self.told.as_mut().filter(|told| told.task == task) {
            None => {
                self.told = Some(Told { task, is_reminded: false, is_marked: false });
                return Ok(Reason { task: Some(taken), reminder: None });
            }
            Some(told) if !told.is_reminded => {
                told.is_reminded = true;
                return Ok(Reason { task: None, reminder: Some(task.0) });
            }
            Some(told) => {
                self.rooms.mark_stalled(agent, room, &task.0).await?;
                if !std::mem::replace(&mut told.is_marked, true) {
                    self.job.say(&format!("has not finished {}, which the board now shows as stuck", task.0));
                }
            }
        }
        Ok(Reason::default())
    }

    /// The task that it holds, unless that is one to review.
    pub fn held(&self) -> Option<&str> {
        self.told.as_ref().filter(|told| told.task.1 == "working").map(|told| &*told.task.0)
    }

    fn say_once(&mut self, text: String) {
        if self.last_said != text {
            self.job.say(&text);
            self.last_said = text;
        }
    }
}
