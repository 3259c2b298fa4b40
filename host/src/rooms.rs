//! A data directory, opened.

use std::path::Path;
use std::sync::Arc;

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
    pub sandbox: Sandbox,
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
        let dir = std::path::absolute(data_dir).map_err(cannot)?.join("rooms");
        platform::create_private_dir(&dir).map_err(cannot)?;
        let rooms = Self(Arc::new(Shared { sandbox: Sandbox::new(dir, &options)?, options }));
        rooms.check_settings().await?;
        Ok(rooms)
    }
}
