//! A data directory, opened.

mod calling;
#[rustfmt::skip]
mod exports;
pub(crate) mod heartbeat;
#[rustfmt::skip]
mod records;
pub mod types;
pub(crate) mod wait;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::sync::{Mutex, watch};

use crate::backend::files::locks::{Locks, Reading};
use crate::backend::files::watch::{Changes, Watcher};
use crate::sandbox::Sandbox;
use crate::{Error, Options, Result, platform};

/// The rooms of one data directory. Clones share one instance of the component, and any number of
/// processes may have the same directory open.
///
/// Calls read and write files on the calling thread, and long work yields every few milliseconds.
#[derive(Clone)]
pub struct Rooms(Arc<Shared>);

struct Shared {
    options: Options,
    data_dir: PathBuf,
    sandbox: Sandbox,
    watcher: Watcher,
    locks: Locks,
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
        let data_dir = data_dir.as_ref();
        let cannot =
            |error| Error::storage(format!("cannot use {} as the data directory: {error}", data_dir.display()));
        let data_dir = std::path::absolute(data_dir).map_err(cannot)?;
        let dir = data_dir.join("rooms");
        platform::create_private_dir(&dir).map_err(cannot)?;
        // Some systems report events under the real path.
        let watcher = Watcher::new(dir.canonicalize().map_err(cannot)?, options.file_events);
        let sandbox = Sandbox::new(dir, &options)?;
        let (locks, (slow_lane, unsaved)) = (Locks::of(&data_dir), Default::default());
        let rooms = Self(Arc::new(Shared { options, data_dir, sandbox, watcher, locks, slow_lane, unsaved }));
        rooms.check_settings().await?;
        // A broken list must not keep anyone out of the rooms that exist; `doctor` reports it.
        let _ = rooms.adopt_original().await;
        Ok(rooms)
    }

    pub(crate) fn data_dir(&self) -> &Path {
        &self.0.data_dir
    }

    pub(crate) fn options(&self) -> &Options {
        &self.0.options
    }

    /// Call this before the first look, or a change in between is missed.
    pub(crate) fn changes(&self) -> Changes<'_> {
        self.0.watcher.subscribe()
    }

    pub(crate) async fn read_as(&self, agent: &str) -> Reading {
        self.0.locks.read_as(agent).await
    }

    pub(crate) fn is_served(&self, agent: &str) -> bool {
        self.0.locks.is_served(agent, None)
    }

    /// The original lists its rooms outside the sandbox.
    pub(crate) async fn adopt_original(&self) -> Result<()> {
        match std::fs::read(self.0.data_dir.join("rooms.json")) {
            Ok(json) => self.adopt_rooms(&json).await,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
            Err(error) => Err(Error::storage(format!("cannot read rooms.json: {error}"))),
        }
    }
}
