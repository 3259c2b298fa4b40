//! The queue's loop: asking the component for a step, and doing it.

use std::time::Duration;

use anyhow::{Context, Result};

use super::checker::Verdict;
use super::{Commands, Event, Queue, obstacle};
use crate::env::NamedDuration;
use crate::minor_failures::tolerate;
use crate::types::{QueueQuery, QueueReport, QueueStep, Trial};
use crate::{Error, ErrorKind};

/// How long a queue that is being stopped still waits for the store.
pub const LAST_WRITES: Duration = Duration::from_secs(3);
/// The pause after a step that could not be done doubles each time.
const FIRST_PAUSE: NamedDuration = NamedDuration::new("queue-pause", Duration::from_secs(1));
const MAX_DOUBLINGS: u32 = 6;

/// What one step leaves for the next.
#[derive(Default)]
struct Progress {
    report: Option<QueueReport>,
    memory: Option<String>,
    /// What the person has last been asked to do.
    request: Option<String>,
    /// The head at which spoilt ignored files have last been found.
    spoilt_at: Option<String>,
    /// How many steps could not be done since the queue last landed something or had nothing to do. The steps between
    /// do not count as success, since a move that fails is followed by a recovery and a trial that both work.
    failures: u32,
}

impl Queue {
    pub(super) async fn serve(&mut self) -> Result<()> {
        let mut progress = Progress::default();
        while !self.stop.is_cancelled() {
            let stepped = self.step(&mut progress).await;
            self.pass_on_warnings();
            match stepped {
                Ok(()) => {}
                Err(_) if self.stop.is_cancelled() => {}
                Err(error) if error.downcast_ref::<Error>().is_some_and(|error| error.kind != ErrorKind::Storage) => {
                    return Err(error);
                }
                Err(error) => {
                    // The first failure may be no more than a meeting with a git of the person's.
                    if progress.failures == 1 {
                        let words = format!("The queue cannot go on, and keeps trying: {:#}", self.with_cause(error));
                        (self.events)(Event::NeedsPerson(words));
                    }
                    let pause = FIRST_PAUSE.get() * 2u32.pow(progress.failures.min(MAX_DOUBLINGS));
                    progress.failures += 1;
                    self.stop.run_until_cancelled(tokio::time::sleep(pause)).await;
                }
            }
        }
        if let Some(report @ QueueReport::Settled(_)) = progress.report {
            // Otherwise the room would not know of this landing until the next start.
            let query = self.bare_query(Some(report));
            let told = tokio::time::timeout(LAST_WRITES, self.rooms.next_queue_step(&query)).await;
            tolerate("record the last landing", told.map_err(Error::storage).and_then(|told| told));
        }
        Ok(())
    }

    /// A full disk makes git fail in many ways, not all of which say so.
    pub(super) fn with_cause(&self, error: anyhow::Error) -> anyhow::Error {
        let words = format!("{error:#}");
        match self.checker.worktree.refuse_full_disk(Some(&words)) {
            Err(full) if !words.contains("is full") => error.context(full),
            _ => error,
        }
    }

    async fn step(&mut self, progress: &mut Progress) -> Result<()> {
        let rooms = self.rooms.clone();
        let mut changes = rooms.changes();
        let commands = (self.commands)();
        let branch = self.repository.look_at_branch(&self.branch).await?;
        let head = branch.tip.clone().with_context(|| {
            format!("the branch {} is gone. Make it again with git branch, or start team run again", self.branch)
        })?;
        let query = QueueQuery {
            conditions: Some(format!("{head} {}", commands.digest())),
            obstacle: obstacle(&branch),
            memory: progress.memory.clone(),
            ..self.bare_query(progress.report.clone())
        };
        let decision = self.patiently(|| rooms.next_queue_step(&query)).await?;
        let has_landed = matches!(progress.report.take(), Some(QueueReport::Settled(told)) if !told.landed.is_empty());
        progress.memory = Some(decision.memory);
        if decision.needs_person != progress.request {
            progress.request.clone_from(&decision.needs_person);
            decision.needs_person.into_iter().for_each(|words| (self.events)(Event::NeedsPerson(words)));
        }

        if has_landed || matches!(decision.step, QueueStep::Rest) {
            if progress.failures > 1 {
                self.notify("The queue goes on.".into());
            }
            progress.failures = 0;
        }

        progress.report = match decision.step {
            QueueStep::Check(trial) => self.check(&trial, &head, &commands, progress).await?,
            QueueStep::Land(wanted) => Some(QueueReport::Settled(self.land(&wanted, &commands).await?)),
            QueueStep::Recover(open) => Some(QueueReport::Settled(self.settle(&open.pledges).await?)),
            QueueStep::Rest => {
                self.stop.run_until_cancelled(changes.next(std::slice::from_ref(&self.room), false)).await;
                None
            }
        };
        Ok(())
    }

    /// A branch that fails afresh gets one more try, without the ignored files, which an earlier candidate may have
    /// spoilt. If that was the cause, the failures so far prove nothing, and so the search for a culprit begins again.
    async fn check(
        &mut self,
        trial: &Trial,
        head: &str,
        commands: &Commands,
        progress: &mut Progress,
    ) -> Result<Option<QueueReport>> {
        let mut result = self.try_out(trial, head, commands).await?;
        let has_branch_failed = trial.is_afresh && trial.candidates.is_empty() && result.failure.is_some();
        if has_branch_failed
            && self.checker.worktree.wipe().await?
            && !matches!(self.check_alone(head, commands, true).await?, Verdict::Failed(_))
        {
            result.failure = None;
            // A candidate that spoils them itself does so again, and is then blamed.
            if progress.spoilt_at.replace(head.into()).as_deref() != Some(head) {
                progress.memory = None;
                return Ok(None);
            }
        }
        Ok(Some(QueueReport::Tried(result)))
    }

    pub(super) async fn settle_open_pledges(&self) -> Result<()> {
        let query = self.bare_query(None);
        if let QueueStep::Recover(open) = self.patiently(|| self.rooms.next_queue_step(&query)).await?.step {
            let query = self.bare_query(Some(QueueReport::Settled(self.settle(&open.pledges).await?)));
            self.patiently(|| self.rooms.next_queue_step(&query)).await?;
        }
        Ok(())
    }

    fn bare_query(&self, report: Option<QueueReport>) -> QueueQuery {
        QueueQuery { room_name: self.room.clone(), conditions: None, obstacle: None, report, memory: None }
    }
}
