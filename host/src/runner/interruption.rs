//! Asking the rules whether what an agent is doing must end: a turn, a wait, or a step in its worktree.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use super::job::Job;
use crate::env::NamedDuration;
use crate::types::Assignment;
use crate::{ErrorKind, Rooms};

/// How often the rules are asked, if no room reports a change.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// How long a commit may still take once the run is to end. The work is paid for, and most hooks are quick.
const LAST_COMMIT: NamedDuration = NamedDuration::new("last-commit", Duration::from_secs(60));

/// Returns once the rules say that the agent must stop what it is doing, and gives their reason.
pub async fn interruption(rooms: &Rooms, job: &Job, assignment: Option<&Assignment>) -> String {
    first_reason(rooms, job, assignment, false).await
}

async fn first_reason(rooms: &Rooms, job: &Job, assignment: Option<&Assignment>, is_wrapping_up: bool) -> String {
    let watched = [job.room().to_owned()];
    let mut changes = rooms.changes();
    loop {
        if let Some(reason) = reason_to_stop(rooms, job, assignment, is_wrapping_up).await {
            return reason;
        }
        // A time-out only means that it is time to ask again.
        let _ = tokio::time::timeout(CHECK_INTERVAL, changes.next(&watched, false)).await;
    }
}

async fn reason_to_stop(
    rooms: &Rooms,
    job: &Job,
    assignment: Option<&Assignment>,
    is_wrapping_up: bool,
) -> Option<String> {
    match rooms.check_turn(&job.current_run(), assignment, is_wrapping_up).await {
        Ok(interruption) => interruption.map(|interruption| interruption.reason),
        // The agent can go on editing while the store is away.
        Err(error) if error.kind == ErrorKind::Storage => None,
        // It has been removed, or its room has.
        Err(error) => Some(error.message),
    }
}

/// For a client without hooks, asks the rules what a hook would ask before each of its calls.
pub struct PauseWatch<'a> {
    rooms: &'a Rooms,
    job: &'a Job,
    pub is_paused: Arc<AtomicBool>,
}

impl<'a> PauseWatch<'a> {
    pub async fn new(rooms: &'a Rooms, job: &'a Job) -> Self {
        let watch = Self { rooms, job, is_paused: Arc::default() };
        watch.has_just_begun().await;
        watch
    }

    /// Returns when a pause begins. One that was there from the start does not count, since a person wants that turn.
    pub async fn begins(&self) {
        let watched = [self.job.room().to_owned()];
        let mut changes = self.rooms.changes();
        while !self.has_just_begun().await {
            // A time-out only means that it is time to ask again.
            let _ = tokio::time::timeout(CHECK_INTERVAL, changes.next(&watched, false)).await;
        }
    }

    async fn has_just_begun(&self) -> bool {
        // The agent can go on editing while the store is away.
        let Ok(check) = self.rooms.check_action(self.job.agent(), &[]).await else { return false };
        let is_paused = check.refusal.is_some();
        let was_paused = self.is_paused.swap(is_paused, Ordering::Relaxed);
        is_paused && !was_paused
    }
}

/// How a step in the worktree has ended.
pub enum Step<T> {
    Done(T),
    /// The agent has lost its task or its place in the room, for this reason.
    CalledOff(String),
    /// The budget is spent, or a person has stopped the agent.
    RunOver(String),
    /// The runner has been stopped.
    Stopped,
}

/// Lets the rules cut short one step in the worktree, such as a set-up or a commit with its hooks.
pub struct Watch<'a> {
    rooms: &'a Rooms,
    job: &'a Job,
    assignment: Option<&'a Assignment>,
    time_to_wrap_up: Duration,
    /// The step must obey this.
    pub stop: CancellationToken,
}

impl<'a> Watch<'a> {
    /// For a step that is of no use without a turn after it.
    pub fn before_turn(
        rooms: &'a Rooms,
        job: &'a Job,
        assignment: Option<&'a Assignment>,
        stop: &CancellationToken,
    ) -> Self {
        Self { rooms, job, assignment, time_to_wrap_up: Duration::ZERO, stop: stop.child_token() }
    }

    /// For a step that completes the work of a turn.
    pub fn after_turn(
        rooms: &'a Rooms,
        job: &'a Job,
        assignment: Option<&'a Assignment>,
        stop: &CancellationToken,
    ) -> Self {
        Self { time_to_wrap_up: LAST_COMMIT.get(), ..Self::before_turn(rooms, job, assignment, stop) }
    }

    /// A step that is cut short is still awaited, so that it can end its processes and tidy up.
    pub async fn over<T>(&self, step: impl Future<Output = Result<T>>) -> Result<Step<T>> {
        let mut step = pin!(step);
        let early_end = tokio::select! {
            biased;
            outcome = &mut step => return match outcome {
                Err(_) if self.stop.is_cancelled() => Ok(Step::Stopped),
                outcome => outcome.map(Step::Done),
            },
            early_end = self.early_end() => early_end,
        };
        self.stop.cancel();
        Ok(step.await.map_or(early_end, Step::Done))
    }

    async fn early_end<T>(&self) -> Step<T> {
        let Self { rooms, job, assignment, .. } = *self;
        let first = interruption(rooms, job, assignment).await;
        if let Some(reason) = reason_to_stop(rooms, job, assignment, true).await {
            return Step::CalledOff(reason);
        }
        match tokio::time::timeout(self.time_to_wrap_up, first_reason(rooms, job, assignment, true)).await {
            Ok(reason) => Step::CalledOff(reason),
            Err(_) => Step::RunOver(first),
        }
    }
}
