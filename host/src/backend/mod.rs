//! What a store needs of its host, beside the sandbox.

pub mod changes;
pub mod files;
pub mod postgres;
pub mod queues;
pub mod tokens;

use std::sync::Arc;
use std::time::Duration;

use changes::Changes;
use files::{Directory, locks};
use postgres::Database;
use queues::Front;
use tokio::sync::OwnedSemaphorePermit;

use crate::Result;
use crate::sandbox::Ground;

pub enum Backend {
    Files(Box<Directory>),
    Postgres(Arc<Database>),
}

/// Held from looking at unread messages until they are marked read, so that two readers of one name, such as a
/// wait and a hook, are not handed the same message.
pub struct Reading {
    _held: Box<dyn Send + Sync>,
    place: Option<OwnedSemaphorePermit>,
}

impl Reading {
    /// Lets the next reader of another name look.
    pub fn has_looked(&mut self) {
        self.place = None;
    }
}

/// Held by each server of an agent.
#[derive(Clone)]
pub struct Serving(Option<Arc<locks::Serving>>);

impl Backend {
    pub fn ground(&self) -> Box<dyn Ground> {
        match self {
            Self::Files(directory) => Box::new(directory.rooms()),
            Self::Postgres(database) => Box::new(database.clone()),
        }
    }

    pub fn changes(&self) -> Changes<'_> {
        match self {
            Self::Files(directory) => Changes::of(&directory.watcher),
            Self::Postgres(database) => Changes::of(&database.listener),
        }
    }

    /// Whether the store is there to be used.
    pub async fn check(&self) -> Result<()> {
        match self {
            Self::Files(directory) => directory.rooms().identity().map(drop),
            Self::Postgres(database) => database.check().await,
        }
    }

    /// `front` is that of the agent's readers in this process.
    pub async fn read_as(&self, agent: &str, front: Front) -> Reading {
        match self {
            Self::Files(directory) => {
                Reading { _held: Box::new((directory.locks.read_as(agent).await, front)), place: None }
            }
            Self::Postgres(database) => {
                let (lease, place) = database.read_as(agent, front).await;
                Reading { _held: Box::new(lease), place }
            }
        }
    }

    pub fn serve(&self, agent: &str) -> Serving {
        Serving(match self {
            Self::Files(directory) => Some(directory.locks.serve(agent).into()),
            Self::Postgres(_) => None,
        })
    }

    /// Where no lock ends with its process, a server counts only for as long as it last said.
    pub async fn serve_for(&self, agent: &str, time: Duration) {
        if let Self::Postgres(database) = self {
            database.serve_for(agent, time).await;
        }
    }

    /// Whether an agent has a server other than `ours`.
    pub async fn is_served(&self, agent: &str, ours: Option<Serving>) -> bool {
        match self {
            Self::Files(directory) => directory.locks.is_served(agent, ours.and_then(|ours| ours.0).as_deref()),
            Self::Postgres(database) => database.is_served(agent).await,
        }
    }
}
