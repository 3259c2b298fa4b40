//! Asking the rules how a job stands, whenever that may have changed.

use tokio::sync::watch;

use super::audit;
use super::crew::Roll;
use super::event::{Event, EventSink};
use super::live_file::LiveFile;
use crate::git::Repository;
use crate::minor_failures::tolerate;
use crate::types::{JobProgress, JobQuery, JobSummary};
use crate::{Error, Result, Rooms};

pub struct Follower<'a> {
    pub rooms: &'a Rooms,
    pub file: &'a LiveFile,
    pub repository: Repository,
    pub roll: watch::Receiver<Roll>,
    pub stays: bool,
    pub memory: String,
    pub events: &'a EventSink,
}

impl Follower<'_> {
    /// Returns once the team is to stop.
    pub async fn follow(&mut self) -> Result<()> {
        let (rooms, events) = (self.rooms, self.events);
        let watched = [self.file.first.room.clone()];
        let on_outage = |error: &Error| events(Event::Notice(format!("Waiting for the store: {}", error.message)));
        let mut changes = rooms.changes();
        let mut last_outcome = None;
        loop {
            let query = self.query();
            let progress = rooms.patiently(&watched[0], on_outage, || rooms.poll_job(&query)).await?;
            let is_over = progress.is_over;
            let summary = self.pass_on(progress);
            if is_over {
                return Ok(());
            }
            // A turn for mail alone makes the job go on and end again, with nothing new to say.
            if let Some(summary) = summary
                && last_outcome.replace(outcome(&summary)) != Some(outcome(&summary))
            {
                let audited = audit::record_losses(rooms, &self.repository, &watched[0], &self.file.first.base).await;
                if tolerate("look for work that the team's branch has lost", audited) == Some(true) {
                    last_outcome = None;
                    continue;
                }
                events(Event::Resting(summary));
            }
            tokio::select! {
                () = changes.next(&watched, false) => {}
                Ok(()) = self.roll.changed() => {}
            }
        }
    }

    /// Tells what has happened while the team was stopping.
    pub async fn look_back(&mut self) -> Result<()> {
        let query = JobQuery { is_changing: true, ..self.query() };
        let progress = self.rooms.poll_job(&query).await?;
        self.pass_on(progress);
        Ok(())
    }

    fn query(&mut self) -> JobQuery {
        let budget = self.file.current().budget;
        let roll = self.roll.borrow_and_update();
        JobQuery {
            room_name: self.file.first.room.clone(),
            running: roll.keys().cloned().collect(),
            is_changing: roll.values().any(|has_started| !has_started),
            stays: self.stays,
            budget,
            memory: self.memory.clone(),
        }
    }

    fn pass_on(&mut self, progress: JobProgress) -> Option<JobSummary> {
        self.memory = progress.memory;
        progress.events.into_iter().for_each(|event| (self.events)(Event::Job(event)));
        progress.needs_person.into_iter().for_each(|call| (self.events)(Event::NeedsPerson(call)));
        progress.summary
    }
}

fn outcome(summary: &JobSummary) -> (u32, u32, Vec<String>) {
    (summary.tasks, summary.landed, summary.problems.clone())
}
