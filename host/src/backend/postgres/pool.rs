//! Running statements on a pool of connections.
//!
//! No statement is prepared, so that a pooler in between may hand each to another session. The schema's functions
//! keep the plans. None is sent before the last on its connection is answered, or a pooler may mix up the answers.

use std::time::Duration;

use deadpool_postgres::{Manager, Object, PoolError, Runtime};
use tokio_postgres::Row;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::failure::{Trouble, cause};
use super::tls;
use super::url::Url;
use crate::Error;

pub const CONNECTIONS: usize = 16;
/// A database that is silent for this long is taken to be cut off.
pub const USUAL: Duration = Duration::from_secs(10);
/// For statements that go through a whole room.
pub const LONG: Duration = Duration::from_secs(600);

pub type Outcome<T> = Result<T, Trouble>;

pub trait Parameter: ToSql + Sync {
    fn typed(&self) -> (&(dyn ToSql + Sync), Type);
}

macro_rules! parameters {
    ($($sql:ident: $($kind:ty),+;)*) => {$($(
        impl Parameter for $kind {
            fn typed(&self) -> (&(dyn ToSql + Sync), Type) {
                (self, Type::$sql)
            }
        }
    )+)*};
}

parameters! {
    BOOL: bool;
    INT8: i64, Option<i64>;
    TEXT: &str;
    BYTEA: &[u8], Option<&[u8]>;
    INT8_ARRAY: Vec<i64>, Option<Vec<i64>>;
    TEXT_ARRAY: Vec<&str>, Vec<String>;
    BYTEA_ARRAY: Vec<&[u8]>, Vec<Option<&[u8]>>;
}

#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub sql: &'static str,
    pub parameters: &'a [&'a dyn Parameter],
    pub within: Duration,
}

pub fn sql<'a>(sql: &'static str, parameters: &'a [&'a dyn Parameter]) -> Statement<'a> {
    Statement { sql, parameters, within: USUAL }
}

impl Statement<'_> {
    pub fn long(self) -> Self {
        Self { within: LONG, ..self }
    }

    async fn run(self, client: &Object) -> Outcome<Vec<Row>> {
        let parameters = Vec::from_iter(self.parameters.iter().map(|parameter| parameter.typed()));
        let answer = tokio::time::timeout(self.within, client.query_typed(self.sql, &parameters)).await;
        Ok(answer.map_err(|_| Trouble::Silent(self.within.as_secs()))??)
    }
}

/// A connection whose answer has not been read to its end. Dropping this closes it, so that no statement follows.
struct Busy(Option<Object>);

impl Drop for Busy {
    fn drop(&mut self) {
        drop(self.0.take().map(Object::take));
    }
}

pub struct Pool {
    pub url: Url,
    pub tls: MakeRustlsConnect,
    connections: deadpool_postgres::Pool,
}

impl Pool {
    pub fn new(url: Url) -> crate::Result<Self> {
        let tls = tls::connector(url.verify, url.root_file.as_deref())?;
        let builder = deadpool_postgres::Pool::builder(Manager::new(url.config.clone(), tls.clone()));
        let builder =
            builder.max_size(CONNECTIONS).runtime(Runtime::Tokio1).queue_mode(deadpool_postgres::QueueMode::Lifo);
        let connections = builder.create_timeout(Some(url.connect_within())).wait_timeout(Some(USUAL)).build();
        Ok(Self { url, tls, connections: connections.map_err(Error::internal)? })
    }

    pub async fn connection(&self) -> Outcome<Object> {
        self.connections.get().await.map_err(|error| {
            Trouble::Unreachable(match error {
                PoolError::Backend(error) => cause(&error),
                PoolError::Timeout(_) => "no answer came in time".into(),
                other => other.to_string(),
            })
        })
    }

    /// For what may be done twice. A connection that died while it lay idle costs only a second try.
    pub async fn ask(&self, statement: Statement<'_>) -> Outcome<Vec<Row>> {
        match self.write(statement).await {
            Err(Trouble::Cut(_)) => self.write(statement).await,
            outcome => outcome,
        }
    }

    /// Never tried twice.
    pub async fn write(&self, statement: Statement<'_>) -> Outcome<Vec<Row>> {
        let mut busy = Busy(None);
        let outcome = statement.run(busy.0.insert(self.connection().await?)).await;
        match &outcome {
            Ok(_) => busy.0 = None,
            // The idle ones have probably gone the same way.
            Err(trouble) if trouble.may_have_taken_effect() => drop(self.connections.retain(|_, _| false)),
            Err(_) => {}
        }
        outcome
    }

    pub fn describe(&self, trouble: &Trouble) -> String {
        trouble.describe(&self.url.hosts())
    }

    /// Like `ask`, for the host's own needs.
    pub async fn rows(&self, statement: Statement<'_>) -> crate::Result<Vec<Row>> {
        self.ask(statement).await.map_err(|trouble| Error::storage(self.describe(&trouble)))
    }
}
