//! A store, opened.

mod calling;
#[rustfmt::skip]
mod exports;
pub(crate) mod heartbeat;
mod json;
#[rustfmt::skip]
mod records;
#[rustfmt::skip]
mod serialize;
pub mod types;
pub(crate) mod wait;

use std::path::Path;
use std::sync::Arc;

use tokio::sync::{Mutex, watch};

use crate::backend::changes::Changes;
use crate::backend::files::Directory;
#[cfg(feature = "postgres")]
use crate::backend::postgres::Database;
use crate::backend::queues::Queues;
use crate::backend::tokens::Tokens;
use crate::backend::{Backend, Reading};
use crate::sandbox::Sandbox;
use crate::{Error, Options, Result};

/// The rooms of one data directory or database. Clones share the component's instances, and any number of
/// processes may have the same store open.
///
/// On files, calls read and write on the calling thread, and long work yields every few milliseconds.
#[derive(Clone)]
pub struct Rooms {
    sandbox: Arc<Sandbox>,
    shared: Arc<Shared>,
}

struct Shared {
    options: Options,
    backend: Arc<Backend>,
    readers: Queues,
    slow_lane: Mutex<()>,
    /// Says so, if the last read position could not be saved.
    unsaved: watch::Sender<Option<String>>,
}

impl Rooms {
    /// Opens a data directory, creating it private to the user if need be.
    pub async fn open(data_dir: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(data_dir, Options::default()).await
    }

    /// Like [`Rooms::open`], with other settings.
    pub async fn open_with(data_dir: impl AsRef<Path>, options: Options) -> Result<Self> {
        let directory = Directory::open(data_dir.as_ref(), options.file_events)?;
        let rooms = Self::on(Backend::Files(directory.into()), options).await?;
        // A broken list must not keep anyone out of the rooms that exist; `doctor` reports it.
        let _ = rooms.adopt_original().await;
        Ok(rooms)
    }

    /// Opens the rooms in a PostgreSQL database, such as `postgres://user@host/name`, making their schema if need
    /// be. Needs a Tokio runtime with I/O and time enabled, on which its connections then run.
    #[cfg(feature = "postgres")]
    pub async fn connect(url: &str) -> Result<Self> {
        Self::connect_with(url, Options::default()).await
    }

    /// Like [`Rooms::connect`], with other settings.
    #[cfg(feature = "postgres")]
    pub async fn connect_with(url: &str, options: Options) -> Result<Self> {
        Self::on(Backend::Postgres(Database::connect(url, options.file_events).await?), options).await
    }

    async fn on(backend: Backend, options: Options) -> Result<Self> {
        let (sandbox, (readers, slow_lane, unsaved)) =
            (Sandbox::new(backend.guest_storage(), &options)?, Default::default());
        let rooms = Self {
            sandbox: sandbox.into(),
            shared: Shared { options, backend: backend.into(), readers, slow_lane, unsaved }.into(),
        };
        rooms.check_settings().await?;
        Ok(rooms)
    }

    /// The same store, in which no other room exists.
    pub(crate) fn only(&self, rooms: &[String]) -> Self {
        let sandbox = self.sandbox.with("AGENT_COMM_ONLY_ROOMS", rooms.join(" "));
        Self { sandbox: sandbox.into(), shared: self.shared.clone() }
    }

    pub(crate) fn backend(&self) -> &Arc<Backend> {
        &self.shared.backend
    }

    pub(crate) fn tokens(&self) -> Tokens<'_> {
        Tokens(self.backend())
    }

    pub(crate) fn options(&self) -> &Options {
        &self.shared.options
    }

    /// Call this before the first look, or a change in between is missed.
    pub(crate) fn changes(&self) -> Changes<'_> {
        self.backend().changes()
    }

    pub(crate) async fn read_as(&self, agent: &str) -> Reading {
        self.backend().read_as(agent, self.shared.readers.reach_front(agent).await).await
    }

    /// A database marks mail read a moment after the reply that carried it, and the agent's next call may be sooner.
    pub(crate) async fn finish_reading_as(&self, agent: &str) {
        if !matches!(**self.backend(), Backend::Files(_)) {
            drop(self.shared.readers.reach_front(agent).await);
        }
    }

    pub(crate) async fn all_rooms(&self) -> Result<Vec<types::Room>> {
        Ok(self.list_rooms(None, None, None).await?.rooms)
    }

    /// The original lists its rooms outside the sandbox.
    pub(crate) async fn adopt_original(&self) -> Result<()> {
        #[cfg_attr(not(feature = "postgres"), expect(irrefutable_let_patterns))]
        let Backend::Files(directory) = &**self.backend() else { return Ok(()) };
        match std::fs::read(directory.path.join("rooms.json")) {
            Ok(json) => self.adopt_rooms(&json).await,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
            Err(error) => Err(Error::storage(format!("cannot read rooms.json: {error}"))),
        }
    }
}
