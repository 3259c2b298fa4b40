//! A data directory, opened.

mod exports;
pub(crate) mod heartbeat;
pub(crate) mod queues;
mod reading;
pub mod types;
pub(crate) mod wait;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::api::queues::Queues;
use crate::backend::files::watch::Watcher;
use crate::sandbox::Sandbox;
use crate::{Error, Options, Result, platform};

/// The rooms of one data directory. Clones share one instance of the component, and any number of
/// processes may have the same directory open.
///
/// Calls read and write files on the calling thread, for some 20 ms at most before they yield.
#[derive(Clone)]
pub struct Rooms(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub options: Options,
    pub data_dir: PathBuf,
    pub sandbox: Sandbox,
    pub watcher: Watcher,
    /// By agent.
    pub readers: Queues,
    /// Says so, if the last read position could not be saved.
    pub unsaved: tokio::sync::watch::Sender<Option<String>>,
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
        let (readers, unsaved) = Default::default();
        let rooms = Self(Arc::new(Shared { options, data_dir, sandbox, watcher, readers, unsaved }));
        rooms.check_settings().await?;
        // A broken list must not keep anyone out of the rooms that exist; `doctor` reports it.
        let _ = rooms.adopt_original().await;
        Ok(rooms)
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
