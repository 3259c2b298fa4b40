//! Beside a PostgreSQL database.

pub mod background;
pub mod url;

mod clock;
mod columns;
mod crier;
mod failure;
mod leases;
mod notices;
mod password;
mod pool;
mod schema;
mod store;
mod tls;
mod tokens;

use std::any::Any;
use std::sync::Arc;

use clock::Clock;
use crier::Crier;
use notices::{Listener, Notice};
use pool::{Pool, sql};
use store::Access;
use tokens::Passes;
use tokio::sync::Semaphore;
use url::Url;
use wasmtime::component::{HasSelf, Linker};
use wasmtime_wasi::WasiCtxBuilder;

use super::changes::Changes;
use crate::bindings::hosted;
use crate::sandbox::{Code, Ground, State, code};
use crate::{Error, Result};

pub struct Database {
    pool: Arc<Pool>,
    pub listener: Listener,
    crier: Arc<Crier>,
    passes: Arc<Passes>,
    clock: Clock,
    /// Stands for this process in leases.
    holder: i64,
    lookers: Arc<Semaphore>,
}

/// What `doctor` wants to know.
pub struct Health {
    pub server: String,
    pub schema: i64,
    pub is_durable: bool,
    pub indexes_words: bool,
    pub is_encrypted: bool,
}

impl Database {
    pub async fn connect(url: &str, uses_notices: bool) -> Result<Arc<Self>> {
        let (pool, passes) = (Arc::new(Pool::new(Url::parse(url)?)?), Arc::<Passes>::default());
        schema::bring_up_to_date(&pool).await.map_err(|trouble| Error::storage(pool.describe(&trouble)))?;
        let (listener, holder) =
            (Listener::new(pool.clone(), passes.clone(), uses_notices), uuid::Uuid::new_v4().as_u128() as i64);
        let lookers = Arc::new(Semaphore::new(pool::CONNECTIONS / 2));
        let database =
            Self { crier: Crier::new(pool.clone()), pool, listener, passes, clock: Clock::default(), holder, lookers };
        database.check().await?;
        Ok(database.into())
    }

    pub fn access(self: &Arc<Self>) -> Access {
        Access(self.clone())
    }

    /// Less its password.
    pub fn url(&self) -> &str {
        &self.pool.url.public
    }

    /// Whether it answers, takes writes, and still has our schema. It sets the clock too.
    pub async fn check(&self) -> Result<()> {
        let check = "select (date_part('epoch', clock_timestamp()) * 1e6)::bigint, \
                     current_setting('transaction_read_only')::boolean from agent_rooms.require($1)";
        let (asked_us, rows) = (clock::own_us(), self.pool.rows(sql(check, &[&schema::VERSION])).await?);
        self.clock.set(asked_us, rows[0].get(0));
        let read_only = || Error::storage(format!("the database at {} is read-only", self.pool.url.hosts()));
        if rows[0].get(1) { Err(read_only()) } else { Ok(()) }
    }

    pub async fn health(&self) -> Result<Health> {
        let health = "select current_setting('server_version'), \
                      current_setting('fsync') = 'on' and current_setting('synchronous_commit') <> 'off', \
                      to_regclass('agent_rooms.messages_words') is not null, \
                      coalesce((select ssl from pg_stat_ssl where pid = pg_backend_pid()), false)";
        let row = &self.pool.rows(sql(health, &[])).await?[0];
        let (server, schema) = (row.get(0), schema::VERSION);
        Ok(Health { server, schema, is_durable: row.get(1), indexes_words: row.get(2), is_encrypted: row.get(3) })
    }

    /// Whether a notice from one connection reaches the listening one.
    pub async fn notices_arrive(&self) -> bool {
        let (mut changes, probe) = (Changes::of(&self.listener), [format!(".{}", self.holder)]);
        let round_trip = async {
            while !self.listener.is_listening() {
                changes.next(&probe, false).await;
            }
            let mut changes = Changes::of(&self.listener);
            self.crier.announce(Notice::Log.of(&probe[0])).await;
            changes.relevant(&probe, false).await;
        };
        tokio::time::timeout(self.pool.url.connect_within(), round_trip).await.is_ok()
    }
}

impl Ground for Arc<Database> {
    fn code(&self) -> &'static Code {
        &code::HOSTED
    }

    /// More than there are connections, so that long searches leave some for short calls.
    fn instances(&self) -> usize {
        2 * pool::CONNECTIONS
    }

    fn link(&self, linker: &mut Linker<State>) -> wasmtime::Result<()> {
        hosted::add_to_linker::<_, HasSelf<Access>>(linker, State::import)
    }

    fn furnish(&self, wasi: &mut WasiCtxBuilder) -> Result<Box<dyn Any + Send>> {
        wasi.wall_clock(self.clock.clone());
        Ok(Box::new(self.access()))
    }
}
