//! What the host does for a store outside the sandbox: reporting changes, locking by agent, and keeping access tokens.

pub mod changes;
pub mod files;
#[cfg(feature = "postgres")]
pub mod postgres;
pub mod presumed_token;
pub mod queues;
pub mod tokens;

mod grant;
mod reader_lock;

use std::sync::Arc;
use std::time::Duration;

use changes::Changes;
use files::{Directory, locks};
#[cfg(feature = "postgres")]
use postgres::Database;
use queues::Front;
use tokio::sync::OwnedSemaphorePermit;

use crate::Result;
use crate::sandbox::GuestStorage;

pub enum Backend {
    Files(Box<Directory>),
    #[cfg(feature = "postgres")]
    Postgres(Arc<Database>),
}

/// Held from looking at unread messages until they are marked read, so that two readers of one name, such as a
/// wait and a hook, are not handed the same message.
pub struct Reading {
    _lock: Box<dyn Send + Sync>,
    /// A database limits how many readers look for mail at once, whatever their names.
    look_permit: Option<OwnedSemaphorePermit>,
}

impl Reading {
    /// Says that the look for mail is over, so that a reader of another name may have its turn. The lock stays held.
    pub fn has_looked(&mut self) {
        self.look_permit = None;
    }
}

/// Held by every server that acts for an agent, so that other processes can tell that the agent has one. It is empty
/// on a database, where [`Backend::serve_for`] does that job.
#[derive(Clone)]
pub struct Serving(Option<Arc<locks::ServerLock>>);

impl Backend {
    pub fn guest_storage(&self) -> Box<dyn GuestStorage> {
        match self {
            Self::Files(directory) => Box::new(directory.rooms()),
            #[cfg(feature = "postgres")]
            Self::Postgres(database) => Box::new(database.clone()),
        }
    }

    pub fn changes(&self) -> Changes<'_> {
        match self {
            Self::Files(directory) => Changes::of(&directory.watcher),
            #[cfg(feature = "postgres")]
            Self::Postgres(database) => Changes::of(&*database.listener),
        }
    }

    /// Fails if the store cannot be used right now.
    pub async fn check(&self) -> Result<()> {
        match self {
            Self::Files(directory) => directory.rooms().directory_id().map(drop),
            #[cfg(feature = "postgres")]
            Self::Postgres(database) => database.check().await,
        }
    }

    /// Whether `copy` has written to this store, and has not got as far as verifying it.
    pub async fn has_unfinished_copy(&self) -> Result<bool> {
        match self {
            Self::Files(directory) => Ok(directory.has_unfinished_copy()),
            #[cfg(feature = "postgres")]
            Self::Postgres(database) => database.has_unfinished_copy().await,
        }
    }

    pub async fn set_unfinished_copy(&self, is_unfinished: bool) -> Result<()> {
        match self {
            Self::Files(directory) => directory.set_unfinished_copy(is_unfinished),
            #[cfg(feature = "postgres")]
            Self::Postgres(database) => database.set_unfinished_copy(is_unfinished).await,
        }
    }

    /// Waits until no other process reads the agent's mail. `front` shows that no other task of this process does.
    pub async fn read_as(&self, agent: &str, front: Front) -> Reading {
        match self {
            Self::Files(directory) => {
                let lock = directory.locks.lock_reader(agent).await;
                Reading { _lock: Box::new((lock, front)), look_permit: None }
            }
            #[cfg(feature = "postgres")]
            Self::Postgres(database) => {
                let (lease, look_permit) = database.leases.lease_reader(agent, front).await;
                Reading { _lock: Box::new(lease), look_permit }
            }
        }
    }

    /// Records that this process serves the agent, for as long as the result is kept.
    pub fn serve(&self, agent: &str) -> Serving {
        Serving(match self {
            Self::Files(directory) => Some(directory.locks.serve(agent).into()),
            #[cfg(feature = "postgres")]
            Self::Postgres(_) => None,
        })
    }

    /// Records that this process serves the agent for `time` from now. Only a database needs this, because it has no
    /// lock that is released when a process dies.
    #[cfg_attr(not(feature = "postgres"), expect(unused_variables))]
    pub async fn serve_for(&self, agent: &str, time: Duration) {
        match self {
            Self::Files(_) => {}
            #[cfg(feature = "postgres")]
            Self::Postgres(database) => database.leases.serve_for(agent, time).await,
        }
    }

    /// Whether a server that is killed seems to serve its agents until the time that it last gave to `serve_for`.
    pub fn is_slow_to_notice_a_death(&self) -> bool {
        !matches!(self, Self::Files(_))
    }

    /// Whether an agent has a server other than `ours`.
    pub async fn is_served(&self, agent: &str, ours: Option<Serving>) -> bool {
        match self {
            Self::Files(directory) => directory.locks.is_served(agent, ours.and_then(|ours| ours.0).as_deref()),
            #[cfg(feature = "postgres")]
            Self::Postgres(database) => database.leases.is_served(agent).await,
        }
    }
}
