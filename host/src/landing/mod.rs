//! The effects of the merge queue: merging, checking, and moving the team's branch.
//!
//! The component decides what is tried next and what follows from it. The queue asks for a step, does it, and reports
//! the result with its next question. A step that is cut short is not reported, and the component then asks again.

mod admitting;
mod checker;
mod message;
mod moving;
mod serving;
mod trial;

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use tokio_util::sync::CancellationToken;

use crate::api::heartbeat::BEAT;
use crate::checks::{CheckFiles, Subject};
use crate::git::{Branch, Repository, Worktree, names};
use crate::minor_failures::tolerate;
use crate::setup::program;
use crate::{Error, Rooms};
use checker::{Checker, Verdict};
pub use trial::name_files;

#[derive(Clone)]
pub struct Commands {
    pub setup: Option<String>,
    pub check: String,
    pub check_timeout: Duration,
}

impl Commands {
    fn digest(&self) -> String {
        format!("{:x}", Sha256::digest(format!("{:?} {:?} {:?}", self.setup, self.check, self.check_timeout)))
    }
}

/// Each holds whole sentences.
pub enum Event {
    Notice(String),
    NeedsPerson(String),
}

pub struct Queue {
    rooms: Rooms,
    room: String,
    /// The name of the team's branch.
    branch: String,
    repository: Repository,
    checker: Checker,
    commands: Box<dyn Fn() -> Commands + Send + Sync>,
    stop: CancellationToken,
    events: Box<dyn Fn(Event) + Send + Sync>,
    _lock: File,
}

impl Queue {
    /// Refuses a second queue for the room. `commands` is asked before each check.
    pub async fn open(
        rooms: Rooms,
        room: &str,
        project_dir: &Path,
        data_dir: &Path,
        commands: Box<dyn Fn() -> Commands + Send + Sync>,
        stop: CancellationToken,
        events: Box<dyn Fn(Event) + Send + Sync>,
    ) -> Result<Self> {
        // This refuses a name that no room can have, before it becomes part of a path.
        rooms.get_message_count(room).await?;
        let repository = Repository::open(project_dir, &program::invoked_path()?, &stop).await?;
        repository.refuse_rival_branch("team").await?;
        let name = names::queue_worktree(room);
        // The worktree's own lock is waited for, because a git that a killed queue has left at work holds it too.
        let lock = repository.try_lock_record(&owner_record(room))?;
        let lock = lock.with_context(|| format!("a team is running in {room} already. End that team run first."))?;
        let worktree = Worktree::open(&repository, &name).await.context("cannot make a worktree for the queue")?;
        Ok(Self {
            rooms,
            room: room.into(),
            branch: names::team_branch(room),
            checker: Checker::new(worktree, &repository, &name, CheckFiles::of(data_dir, room)),
            repository,
            commands,
            stop,
            events,
            _lock: lock,
        })
    }

    /// Makes the room one that lands work, settles what a kill has left open, and sends `base` through the queue,
    /// making the team's branch if need be. A conflict is an error, and so is a failure unless `is_from_red`.
    pub async fn admit_base(&mut self, base: &str, is_from_red: bool) -> Result<()> {
        let (rooms, room) = (self.rooms.clone(), self.room.clone());
        self.patiently(|| rooms.open_queue(&room, is_from_red)).await?;
        let work = async {
            self.settle_open_pledges().await?;
            self.admit(base, is_from_red).await
        };
        let admitted = while_alive(&rooms, &room, work).await;
        self.pass_on_warnings();
        if admitted.is_err() {
            self.sign_off().await;
        }
        admitted.map_err(|error| self.with_cause(error))
    }

    /// Whether a queue for the room has ever been opened in this repository.
    pub fn has_run_in(repository: &Repository, room: &str) -> bool {
        repository.has_record(&owner_record(room))
    }

    pub fn repository(&self) -> &Repository {
        &self.repository
    }

    /// Lands work until `stop` is cancelled. It waits out a database's outage, a full disk and a failure of git.
    pub async fn run(mut self) -> Result<()> {
        let (rooms, room) = (self.rooms.clone(), self.room.clone());
        let served = while_alive(&rooms, &room, self.serve()).await;
        self.sign_off().await;
        served
    }

    async fn sign_off(&self) {
        let said = tokio::time::timeout(serving::LAST_WRITES, self.rooms.keep_queue(&self.room, false)).await;
        tolerate("say that the queue has stopped", said.map_err(Error::storage).and_then(|said| said));
    }

    async fn patiently<T, F: Future<Output = crate::Result<T>>>(&self, call: impl Fn() -> F) -> Result<T> {
        let report = |error: &Error| self.notify(format!("The queue is waiting for the store: {}", error.message));
        let called = self.stop.run_until_cancelled(self.rooms.patiently(&self.room, report, call)).await;
        Ok(called.context("the queue was stopped")??)
    }

    /// How the page is to describe a check of these tasks that begins now.
    async fn subject(&self, tasks: Vec<String>, is_second_try: bool) -> Result<Subject> {
        let edition = self.patiently(|| self.rooms.get_room_state(&self.room)).await?.edition;
        Ok(Subject { tasks, is_second_try, edition })
    }

    /// Checks the commit that the worktree is at, which has no task's work in it.
    async fn check_alone(&mut self, commit: &str, commands: &Commands, is_second_try: bool) -> Result<Verdict> {
        let subject = self.subject(Vec::new(), is_second_try).await?;
        self.checker.check(commit, commands, is_second_try, subject).await
    }

    /// The commit that the team's branch is at.
    async fn head(&self) -> Result<Option<String>> {
        self.repository.first_commit_of(&[&format!("refs/heads/{}", self.branch)]).await
    }

    fn notify(&self, words: String) {
        (self.events)(Event::Notice(words));
    }

    fn pass_on_warnings(&mut self) {
        self.checker.worktree.take_warnings().into_iter().for_each(|warning| self.notify(warning));
    }
}

/// Why the branch must not be moved now.
fn obstacle(branch: &Branch) -> Option<String> {
    let (name, place) = (&branch.name, branch.user.as_ref()?);
    let shown = place.display();
    Some(if place.exists() {
        format!("{name} is checked out in {shown}, or is being rebased or bisected there. Switch to another branch.")
    } else {
        format!("{name} is checked out in {shown}, which is gone. Run git worktree prune.")
    })
}

/// Tells the room that the queue is alive, for as long as `work` takes.
async fn while_alive<T>(rooms: &Rooms, room: &str, work: impl Future<Output = T>) -> T {
    let beating = async {
        loop {
            rooms.changes().outwait_removal().await;
            tolerate("say that the queue is alive", rooms.keep_queue(room, true).await);
            tokio::time::sleep(BEAT.get()).await;
        }
    };
    tokio::select! { outcome = work => outcome, never = beating => never }
}

/// The record that a room's queue keeps locked while it runs.
fn owner_record(room: &str) -> String {
    format!("{}.owner", names::queue_worktree(room))
}
