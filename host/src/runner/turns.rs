//! An agent's life in a room: resting, taking turns and handing in its work, as the component decides.

use std::ffi::OsString;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

use super::agent_dir::AgentDir;
use super::attempt::{Attempt, Observed};
use super::conversation::Conversation;
use super::driver::{Driver, Outcome};
use super::event::{Ending, Event};
use super::interruption::{Step, Watch, interruption};
use super::job::Job;
use super::journal::{Entry, Journal};
use super::prompt::{self, Prompt, PromptParts};
use super::retries::{Remedy, Retries};
use super::store::PatientStore;
use super::trigger::Trigger;
use super::workspace::Workspace;
use crate::minor_failures::tolerate;
use crate::types::{Activity, Assignment, Intent, NextStep, RunState, Turn, TurnRecord, Usage, Work};

/// A timer stands still while the machine sleeps, so a long wait looks at the clock this often.
const CLOCK_INTERVAL: Duration = Duration::from_secs(10);
/// How long a runner that is being stopped still waits for the store, in order to record its last turn.
const LAST_WRITES: Duration = Duration::from_secs(3);
const UNSAVED_POSITION: &str = "its read position cannot be saved, so it would pay for the same mail again";

pub struct Turns<'a> {
    pub store: PatientStore<'a>,
    pub job: &'a Job,
    pub driver: &'a dyn Driver,
    pub agent_dir: &'a AgentDir,
    pub journal: Journal,
    pub workspace: Workspace<'a>,
    /// For the client's environment in every turn.
    pub variables: Vec<(&'static str, OsString)>,
    pub stop: &'a CancellationToken,
}

/// What is the same in every attempt at a turn.
struct Subject<'a> {
    number: u32,
    user_prompt: Option<&'a str>,
    cause: &'a Turn,
    assignment: Option<&'a Assignment>,
}

impl Turns<'_> {
    pub async fn run_all(&mut self) -> Result<Ending> {
        let job = self.job;
        let mut trigger = Trigger::new(self.store, job, self.agent_dir.turn_counts(job.room()));
        let mut user_prompt = job.prompt.as_deref();
        let mut turns_taken = 0;
        loop {
            let is_at_limit = job.max_turns.is_some_and(|limit| turns_taken >= limit);
            let Some(decision) = self.stop.run_until_cancelled(trigger.ask(user_prompt.is_some(), is_at_limit)).await
            else {
                return Ok(Ending::Stopped);
            };
            let (step, assignment) = decision?;
            if assignment.is_none() && (is_at_limit || !matches!(step, NextStep::Turn(_))) {
                // If this is cut short the edits are saved, and the next run finishes the move.
                let watch = Watch::after_turn(self.store.rooms, job, None, self.stop);
                watch.over(self.workspace.leave_task(&watch.stop)).await?;
            }
            match step {
                NextStep::Commit(intent) => {
                    let assignment = assignment.context("the rules have asked for a commit without a task")?;
                    if let Some(ending) = self.commit(&assignment, &intent).await? {
                        return Ok(ending);
                    }
                }
                NextStep::End(end) => return Ok(Ending::Over { reason: end.reason, is_success: end.is_success }),
                _ if is_at_limit => return Ok(Ending::TurnLimitReached),
                NextStep::Rest(rest) => {
                    self.stop.run_until_cancelled(trigger.rest(rest.reason)).await;
                }
                NextStep::Turn(cause) => {
                    trigger.wake().await;
                    let subject = Subject {
                        number: turns_taken + 1,
                        user_prompt,
                        cause: &cause,
                        assignment: assignment.as_ref(),
                    };
                    if self.take_turn(&subject).await? {
                        user_prompt = None;
                        turns_taken += 1;
                        if cause.is_planning {
                            let ended = self.store.call(|| self.store.rooms.end_planning(&job.run));
                            self.stop.run_until_cancelled(ended).await.transpose()?;
                        }
                    } else {
                        trigger.start_again();
                    }
                }
            }
        }
    }

    /// Makes attempts until one succeeds, or none is needed. Gives `false` if the turn was called off, or has not
    /// reached the model.
    async fn take_turn(&mut self, subject: &Subject<'_>) -> Result<bool> {
        let mut retries = Retries::new(self.job.program(), self.conversation(subject).has_begun());
        let mut is_retry = false;
        loop {
            let conversation = self.conversation(subject);
            let Some((outcome, observed)) = self.attempt(subject, &conversation, is_retry).await? else {
                return Ok(false);
            };
            let is_done = matches!(outcome, Outcome::Done);
            is_retry |= observed.has_worked || matches!(outcome, Outcome::Failed { .. });
            match retries.remedy(outcome, observed.has_worked) {
                None => return Ok(is_done),
                Some(Remedy::GiveUp { reason }) => bail!(reason),
                Some(Remedy::NewConversation { reason }) => {
                    conversation.forget()?;
                    self.notify(format!("starts a new conversation: {reason}"));
                }
                Some(Remedy::Wait { until, words }) => {
                    // Finished work must not lie uncommitted until a limit has passed.
                    if !self.needs_retry(subject.assignment).await? {
                        return Ok(observed.has_worked);
                    }
                    if !self.wait(until, words, subject.assignment).await {
                        return Ok(false);
                    }
                }
            }
            if !self.needs_retry(subject.assignment).await? {
                return Ok(observed.has_worked);
            }
        }
    }

    async fn needs_retry(&self, assignment: Option<&Assignment>) -> Result<bool> {
        let ask = self.store.call(|| self.store.rooms.needs_retry(&self.job.run, assignment));
        Ok(self.stop.run_until_cancelled(ask).await.transpose()?.unwrap_or(false))
    }

    fn conversation(&self, subject: &Subject<'_>) -> Conversation {
        Conversation::find(self.agent_dir, self.job, self.workspace.dir(), subject.assignment)
    }

    /// Gives `None` if the turn is called off before the client is started.
    async fn attempt(
        &mut self,
        subject: &Subject<'_>,
        conversation: &Conversation,
        is_retry: bool,
    ) -> Result<Option<(Outcome, Observed)>> {
        let Subject { number, user_prompt, cause, assignment } = *subject;
        let PatientStore { rooms, events, .. } = self.store;
        self.show(RunState::Working, assignment, None).await;
        let watch = Watch::before_turn(rooms, self.job, assignment, self.stop);
        let place = match watch.over(self.workspace.prepare(assignment, &watch.stop)).await? {
            Step::Done(place) => place,
            Step::CalledOff(reason) => {
                self.notify(format!("stops getting its worktree ready: {reason}"));
                return Ok(None);
            }
            Step::RunOver(_) | Step::Stopped => return Ok(None),
        };
        let parts = PromptParts {
            is_new_conversation: !conversation.has_begun(),
            is_retry,
            user_prompt,
            cause,
            assignment,
            remark: place.remark.as_deref(),
        };
        let compose = self.store.call(|| async {
            // An earlier attempt may have spent the budget, and a worktree's set-up may have taken minutes.
            if rooms.check_turn(&self.job.current_run(), assignment, false).await?.is_some() {
                return Ok(None);
            }
            prompt::compose(rooms, self.job, &parts).await.map(Some)
        });
        let Some(prompt) = self.stop.run_until_cancelled(compose).await.transpose()?.flatten() else {
            return Ok(None);
        };
        if !prompt.can_mark_mail
            && let Some(token) = &prompt.mail.token
        {
            let marked = self.stop.run_until_cancelled(self.store.call(|| rooms.mark_unread(token))).await;
            marked.transpose().context(UNSAVED_POSITION)?;
        }

        let attempt = Attempt {
            rooms,
            job: self.job,
            assignment,
            number,
            prompt: &prompt,
            place: &place,
            conversation,
            driver: self.driver,
            agent_dir: self.agent_dir,
            journal: &self.journal,
            variables: &self.variables,
            stop: self.stop,
            events,
        };
        let (outcome, observed) = attempt.make().await?;
        if matches!(outcome, Outcome::Done) {
            conversation.mark_begun();
        }
        let saved = self.save().await;
        let give_up = async {
            self.stop.cancelled().await;
            tokio::time::sleep(LAST_WRITES).await;
        };
        tokio::select! {
            recorded = self.record(assignment, &prompt, &outcome, &observed) => recorded?,
            () = give_up => {}
        }
        saved?;
        Ok(Some((outcome, observed)))
    }

    /// Edits for a task wait for its hand-in. Any others are committed now, if that can be done.
    async fn save(&mut self) -> Result<()> {
        let has_edits_without_task = self.workspace.save(self.stop).await?;
        if has_edits_without_task && !self.stop.is_cancelled() {
            let watch = Watch::after_turn(self.store.rooms, self.job, None, self.stop);
            watch.over(self.workspace.commit_own_edits(&watch.stop)).await?;
        }
        Ok(())
    }

    /// Stores an attempt's usage, and marks the prompt's mail read after a success and unread after a failure.
    async fn record(
        &self,
        assignment: Option<&Assignment>,
        prompt: &Prompt,
        outcome: &Outcome,
        observed: &Observed,
    ) -> Result<()> {
        let rooms = self.store.rooms;
        let turn = TurnRecord {
            key: uuid::Uuid::new_v4().to_string(),
            task: assignment.map(|task| task.id.clone()),
            usage: observed.usage.unwrap_or(Usage { input_tokens: 0, output_tokens: 0, micro_dollars: None }),
            refusals: observed.refusals.clone(),
        };
        let recorded = self.store.call(|| rooms.record_turn(&self.job.run, &turn)).await;

        match (outcome, &prompt.mail.token) {
            (Outcome::Stopped, _) | (_, None) => {}
            (Outcome::Done, Some(token)) => {
                let marked = self.store.call(|| rooms.mark_read(token)).await;
                marked.context(UNSAVED_POSITION)?;
            }
            // A tool call may have marked it read, but a client that fails may not have saved what its model saw.
            (_, Some(token)) => self.store.call(|| rooms.mark_unread(token)).await?,
        }
        recorded.context("its usage cannot be saved")
    }

    /// Waits until that time. Gives `false` if the turn is called off meanwhile.
    async fn wait(&self, until: Timestamp, words: String, assignment: Option<&Assignment>) -> bool {
        self.notify(words.clone());
        self.show(RunState::Waiting, assignment, Some(words)).await;
        let sleep = async {
            while let Ok(left) = Duration::try_from(until.duration_since(Timestamp::now())) {
                tokio::time::sleep(left.min(CLOCK_INTERVAL)).await;
            }
        };
        tokio::select! {
            () = sleep => true,
            () = self.stop.cancelled() => false,
            reason = interruption(self.store.rooms, self.job, assignment) => {
                self.notify(format!("stops waiting: {reason}"));
                false
            }
        }
    }

    /// Gives an ending if the run is over before the work is committed. It is saved for the next run.
    async fn commit(&mut self, assignment: &Assignment, intent: &Intent) -> Result<Option<Ending>> {
        let id = &assignment.id;
        let watch = Watch::after_turn(self.store.rooms, self.job, Some(assignment), self.stop);
        match watch.over(self.workspace.commit(assignment, intent, &watch.stop)).await? {
            Step::Done(work) => self.hand_in(id, work).await?,
            Step::CalledOff(reason) => self.notify(format!("stops committing {id}: {reason}")),
            Step::RunOver(reason) => {
                self.notify(format!("stops committing {id}, whose edits are saved"));
                return Ok(Some(Ending::cut_short(&reason)));
            }
            Step::Stopped => {}
        }
        Ok(None)
    }

    async fn hand_in(&self, id: &str, work: Work) -> Result<()> {
        let hand_in = self.store.call(|| self.store.rooms.hand_in(&self.job.run, id, &work));
        let Some(state) = self.stop.run_until_cancelled(hand_in).await.transpose()? else { return Ok(()) };
        match work {
            Work::Committed(work) => {
                self.journal.append(Entry::Notice(&format!("has committed {id} as {}", work.commit)));
                (self.store.events)(Event::HandedIn { id: id.into(), commit: work.commit, state })
            }
            Work::Unchanged => self.notify(format!("has handed in {id} with nothing changed")),
            Work::Refused(refusal) => self.notify(format!("gets {id} back: {}", refusal.reason)),
        }
        Ok(())
    }

    fn notify(&self, words: String) {
        self.journal.append(Entry::Notice(&words));
        (self.store.events)(Event::Notice(words));
    }

    async fn show(&self, state: RunState, assignment: Option<&Assignment>, detail: Option<String>) {
        let activity = Activity { state, task: assignment.map(|task| task.id.clone()), detail };
        tolerate("show what an agent is doing", self.store.rooms.set_activity(&self.job.run, &activity).await);
    }
}
