//! [`Rooms`], the Rust API: a method for each function of the WIT, and the waiting that the component cannot do.

mod calling;
#[rustfmt::skip]
mod exports;
pub(crate) mod heartbeat;
mod json;
mod patience;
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
use crate::minor_failures::tolerate;
use crate::sandbox::Sandbox;
use crate::{Error, Options, Result, env};

/// The rooms of one data directory or database. Clones share the component's instances, and any number of
/// processes may have the same store open.
///
/// On files, calls read and write on the calling thread, and long work yields every few milliseconds.
#[derive(Clone)]
pub struct Rooms {
    sandbox: Arc<Sandbox>,
    shared: Arc<Shared>,
}

/// What all views of one store share, including those that [`Rooms::only`] limits to some rooms.
struct Shared {
    options: Options,
    backend: Arc<Backend>,
    /// A queue for each agent, so that only one of its calls reads or moves its read positions at a time.
    readers: Queues,
    /// The queue of [`Rooms::yield_to_others`].
    slow_lane: Mutex<()>,
    /// Set while the most recent attempt to save a read position has failed.
    unsaved_warning: watch::Sender<Option<String>>,
}

impl Rooms {
    /// Opens a data directory, creating it private to the user if need be.
    ///
    /// On a network file system, this and every later call fail while another machine uses the directory.
    pub async fn open(data_dir: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(data_dir, Options::default()).await
    }

    /// Like [`Rooms::open`], with other settings.
    pub async fn open_with(data_dir: impl AsRef<Path>, options: Options) -> Result<Self> {
        let directory = Directory::open(data_dir.as_ref(), &options)?;
        let rooms = Self::with_backend(Backend::Files(directory.into()), options).await?;
        // A broken list must not keep anyone out of the rooms that exist; `doctor` reports it.
        tolerate("adopt the rooms in rooms.json", rooms.adopt_original().await);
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
        Self::with_backend(Backend::Postgres(Database::connect(url, options.file_events).await?), options).await
    }

    async fn with_backend(backend: Backend, options: Options) -> Result<Self> {
        let sandbox = Sandbox::new(backend.guest_storage(), &options)?;
        let shared = Shared {
            options,
            backend: backend.into(),
            readers: Queues::default(),
            slow_lane: Mutex::default(),
            unsaved_warning: watch::Sender::default(),
        };
        let rooms = Self { sandbox: sandbox.into(), shared: shared.into() };
        rooms.check_settings().await?;
        Ok(rooms)
    }

    /// A view of the same store in which only these rooms exist.
    pub(crate) fn only(&self, rooms: &[String]) -> Self {
        let sandbox = self.sandbox.with(env::ONLY_ROOMS, rooms.join(" "));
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

    /// Subscribes to changes. Call this before reading the store, or a change that comes in between is missed.
    pub(crate) fn changes(&self) -> Changes<'_> {
        self.backend().changes()
    }

    /// Waits for the sole right to read the agent's mail, which lasts until the result is dropped.
    pub(crate) async fn read_as(&self, agent: &str) -> Reading {
        let front = self.shared.readers.reach_front(agent).await;
        self.backend().read_as(agent, front).await
    }

    /// Waits until the agent's last delivery is marked read. On a database that happens a moment after the reply
    /// is sent, so the agent's next call could otherwise overtake it.
    pub(crate) async fn finish_reading_as(&self, agent: &str) {
        if !matches!(**self.backend(), Backend::Files(_)) {
            drop(self.shared.readers.reach_front(agent).await);
        }
    }

    pub(crate) async fn all_rooms(&self) -> Result<Vec<types::Room>> {
        Ok(self.list_rooms(None, None, None).await?.rooms)
    }

    /// Takes over the rooms of agent-communication-mcp. Its `rooms.json` lies outside the directory that the
    /// component can see, so the host reads it.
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
