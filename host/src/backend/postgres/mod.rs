//! The backend for rooms that are kept in a PostgreSQL database.

pub mod background;
pub mod url;

mod answers;
mod certificate;
mod clock;
mod columns;
mod connector;
mod contact;
mod failure;
mod leases;
mod listener;
mod notice;
mod notifier;
mod parameters;
mod password;
mod pool;
mod posting;
mod revocations;
mod schema;
mod servers;
mod service;
mod store;
mod tls;
mod tokens;
mod user_files;
mod verifier;

use std::any::Any;
use std::sync::Arc;

use clock::Clock;
use leases::Leases;
use listener::Listener;
use notice::Notice;
use notifier::Notifier;
use pool::{Pool, sql};
use revocations::Revocations;
use store::StoreHost;
use tokens::TokenTable;
use url::Url;
use wasmtime::component::{HasSelf, Linker};
use wasmtime_wasi::WasiCtxBuilder;

use super::changes::Changes;
use crate::bindings::hosted;
use crate::sandbox::{Code, GuestStorage, State, code};
use crate::{Error, Result};

pub struct Database {
    pub listener: Arc<Listener>,
    pub leases: Leases,
    pub tokens: TokenTable,
    pool: Arc<Pool>,
    notifier: Arc<Notifier>,
    clock: Clock,
}

/// The facts about a database that `doctor` reports.
pub struct Health {
    /// The version of PostgreSQL.
    pub server: String,
    /// The version of our schema.
    pub schema: i64,
    /// Whether a commit is flushed to disk before it is acknowledged.
    pub is_durable: bool,
    /// Whether the index that speeds up searches exists.
    pub indexes_words: bool,
    pub is_encrypted: bool,
}

impl Database {
    /// Connects, and creates or upgrades the schema if need be.
    pub async fn connect(url: &str, uses_notices: bool) -> Result<Arc<Self>> {
        let pool = Arc::new(Pool::new(Url::parse(url)?)?);
        schema::bring_up_to_date(&pool).await.map_err(|error| Error::storage(pool.describe(&error)))?;
        let revocations = Arc::new(Revocations::default());
        let listener = Arc::new(Listener::new(pool.clone(), revocations.clone(), uses_notices));
        let notifier = Notifier::new(pool.clone());
        let tokens = TokenTable {
            pool: pool.clone(),
            notifier: notifier.clone(),
            listener: listener.clone(),
            revocations,
            last_seen: Arc::default(),
        };
        let leases = Leases::new(pool.clone());
        let database = Self { listener, leases, tokens, pool, notifier, clock: Clock::default() };
        database.check().await?;
        Ok(database.into())
    }

    /// The implementation of the `store` interface, for one instance of the component.
    pub fn store_host(&self) -> StoreHost {
        StoreHost {
            pool: self.pool.clone(),
            notifier: self.notifier.clone(),
            tokens: self.tokens.clone(),
            clock: self.clock.clone(),
        }
    }

    /// The URL without its password.
    pub fn url(&self) -> &str {
        &self.pool.url.public
    }

    /// Fails unless the database answers, accepts writes, and still has the schema of this release. The answer also
    /// serves to adjust the clock.
    pub async fn check(&self) -> Result<()> {
        let check = "select (date_part('epoch', clock_timestamp()) * 1e6)::bigint, \
                     current_setting('transaction_read_only')::boolean from agent_rooms.require($1)";
        let asked_us = clock::local_us();
        let rows = self.pool.rows(sql(check, &[&schema::VERSION])).await?;
        self.clock.adjust(asked_us, rows[0].get(0));
        let is_read_only: bool = rows[0].get(1);
        if is_read_only {
            return Err(Error::storage(format!("the database at {} is read-only", self.pool.url.hosts())));
        }
        Ok(())
    }

    pub async fn health(&self) -> Result<Health> {
        let health = "select current_setting('server_version'), \
                      current_setting('fsync') = 'on' and current_setting('synchronous_commit') <> 'off', \
                      to_regclass('agent_rooms.messages_words') is not null, \
                      coalesce((select ssl from pg_stat_ssl where pid = pg_backend_pid()), false)";
        let row = &self.pool.rows(sql(health, &[])).await?[0];
        Ok(Health {
            server: row.get(0),
            schema: schema::VERSION,
            is_durable: row.get(1),
            indexes_words: row.get(2),
            is_encrypted: row.get(3),
        })
    }

    pub async fn has_unfinished_copy(&self) -> Result<bool> {
        Ok(!self.pool.rows(sql("select from agent_rooms.unfinished_copy", &[])).await?.is_empty())
    }

    pub async fn set_unfinished_copy(&self, is_unfinished: bool) -> Result<()> {
        let statement = if is_unfinished {
            "insert into agent_rooms.unfinished_copy default values on conflict do nothing"
        } else {
            "delete from agent_rooms.unfinished_copy"
        };
        self.pool.rows(sql(statement, &[])).await.map(drop)
    }

    /// Tests whether a notice that one connection sends reaches the connection that listens.
    pub async fn notices_arrive(&self) -> bool {
        // No real room has a name that begins with a dot.
        let probe = [format!(".{}", uuid::Uuid::new_v4().simple())];
        let round_trip = async {
            let mut changes = Changes::of(&*self.listener);
            while !self.listener.is_listening() {
                changes.next(&probe, false).await;
            }
            // A new subscription leaves out the report that the listener makes when it connects.
            let mut changes = Changes::of(&*self.listener);
            self.notifier.notify(Notice::Log(&probe[0])).await;
            changes.relevant(&probe, false).await;
        };
        tokio::time::timeout(self.pool.url.connect_timeout(), round_trip).await.is_ok()
    }
}

impl GuestStorage for Arc<Database> {
    fn code(&self) -> &'static Code {
        &code::HOSTED
    }

    /// There are more instances than connections, so that long searches leave some for short calls.
    fn max_instances(&self) -> usize {
        2 * pool::MAX_CONNECTIONS
    }

    fn link(&self, linker: &mut Linker<State>) -> wasmtime::Result<()> {
        hosted::add_to_linker::<_, HasSelf<StoreHost>>(linker, State::store_host)
    }

    fn configure_wasi(&self, wasi: &mut WasiCtxBuilder) -> Result<Box<dyn Any + Send>> {
        wasi.wall_clock(self.clock.clone());
        Ok(Box::new(self.store_host()))
    }
}
