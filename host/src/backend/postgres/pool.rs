//! Runs statements on a pool of connections.
//!
//! Two rules make it safe to have a pooler such as PgBouncer in between. No statement is prepared, because the pooler
//! may hand each to another session; the schema's functions cache their plans instead. And no statement is sent before
//! the previous one on its connection is answered, because the pooler may mix up the answers.

use std::sync::Arc;
use std::time::Duration;

use deadpool_postgres::{Manager, ManagerConfig, Object, PoolError, Runtime};
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Config, Row};

use super::connector::Connector;
use super::contact::{ANNOUNCE_OUTAGE, Contact};
use super::failure::{StatementError, cause};
use super::url::Url;
use crate::Error;
use crate::env::NamedDuration;

pub const MAX_CONNECTIONS: usize = 16;
/// A database that is silent for this long is taken to be cut off.
pub const CALL_TIMEOUT: NamedDuration = NamedDuration::new("database-call", Duration::from_secs(10));
/// The timeout of statements that go through a whole room.
const LONG_CALL_TIMEOUT: Duration = Duration::from_secs(600);

pub type Outcome<T> = Result<T, StatementError>;

/// A value that knows its SQL type, which a statement that is not prepared has to state.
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
    TEXT: &str, Option<&str>;
    BYTEA: &[u8], Option<&[u8]>;
    INT8_ARRAY: Vec<i64>, Option<Vec<i64>>;
    TEXT_ARRAY: Vec<&str>, Vec<String>;
    BYTEA_ARRAY: Vec<&[u8]>, Vec<Option<&[u8]>>;
}

#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub sql: &'static str,
    pub parameters: &'a [&'a dyn Parameter],
    pub timeout: Duration,
}

pub fn sql<'a>(sql: &'static str, parameters: &'a [&'a dyn Parameter]) -> Statement<'a> {
    Statement { sql, parameters, timeout: CALL_TIMEOUT.get() }
}

impl Statement<'_> {
    pub fn with_long_timeout(self) -> Self {
        Self { timeout: LONG_CALL_TIMEOUT, ..self }
    }

    async fn run(self, client: &Object) -> Outcome<Vec<Row>> {
        let parameters = Vec::from_iter(self.parameters.iter().map(|parameter| parameter.typed()));
        let answer = tokio::time::timeout(self.timeout, client.query_typed(self.sql, &parameters)).await;
        Ok(answer.map_err(|_| StatementError::TimedOut(self.timeout.as_secs()))??)
    }
}

/// Holds a connection until its answer has been read to the end. If it is dropped before then, it closes the connection
/// instead of returning it to the pool, so that no other statement is sent on it.
struct CloseOnDrop(Option<Object>);

impl Drop for CloseOnDrop {
    fn drop(&mut self) {
        drop(self.0.take().map(Object::take));
    }
}

pub struct Pool {
    pub url: Arc<Url>,
    pub connector: Connector,
    pub contact: Contact,
    connections: deadpool_postgres::Pool,
}

impl Pool {
    pub fn new(url: Url) -> crate::Result<Self> {
        let url = Arc::new(url);
        let connector = Connector::new(url.clone())?;
        // The connector has the settings for each server, so the pool's own stay empty.
        let manager = Manager::from_connect(Config::new(), connector.clone(), ManagerConfig::default());
        let connections = deadpool_postgres::Pool::builder(manager)
            .max_size(MAX_CONNECTIONS)
            .runtime(Runtime::Tokio1)
            .queue_mode(deadpool_postgres::QueueMode::Lifo)
            .create_timeout(Some(url.connect_timeout()))
            .wait_timeout(Some(CALL_TIMEOUT.get()))
            .build()
            .map_err(Error::internal)?;
        Ok(Self { url, connector, contact: Contact::default(), connections })
    }

    pub async fn connection(&self) -> Outcome<Object> {
        self.connections.get().await.map_err(|error| {
            StatementError::Unreachable(match error {
                PoolError::Backend(error) => cause(&error),
                PoolError::Timeout(_) => "no answer came in time".into(),
                other => other.to_string(),
            })
        })
    }

    /// Runs a statement that is safe to repeat.
    pub async fn run_with_retry(&self, statement: Statement<'_>) -> Outcome<Vec<Row>> {
        self.end_outage().await?;
        self.run_and_note_contact(statement).await
    }

    /// Comes before the first statement of every call of the component. So an outage is found to have ended before any
    /// rule can act on the silence that it caused.
    pub async fn end_outage(&self) -> Outcome<()> {
        let Some(outage_ms) = self.contact.outage_ms() else { return Ok(()) };
        match self.run_and_note_contact(sql(ANNOUNCE_OUTAGE, &[&outage_ms])).await {
            Ok(_) | Err(StatementError::Refused(..)) => Ok(()),
            Err(error) => Err(error),
        }
    }

    async fn run_and_note_contact(&self, statement: Statement<'_>) -> Outcome<Vec<Row>> {
        let outcome = self.run_on_live_connection(statement).await;
        self.note_contact(&outcome);
        outcome
    }

    pub fn note_contact(&self, outcome: &Outcome<Vec<Row>>) {
        match outcome {
            Ok(_) | Err(StatementError::Refused(..)) => self.contact.note_answer(),
            Err(_) => self.contact.note_failure(),
        }
    }

    /// Tries again if the connection turns out to be dead, as one that has been idle may be.
    async fn run_on_live_connection(&self, statement: Statement<'_>) -> Outcome<Vec<Row>> {
        match self.run_once(statement).await {
            Err(StatementError::Disconnected(_)) => self.run_once(statement).await,
            outcome => outcome,
        }
    }

    /// Runs a statement that must not be repeated.
    pub async fn run_once(&self, statement: Statement<'_>) -> Outcome<Vec<Row>> {
        let mut guard = CloseOnDrop(None);
        let connection = guard.0.insert(self.connection().await?);
        let outcome = statement.run(connection).await;
        match &outcome {
            // This returns the connection to the pool.
            Ok(_) => guard.0 = None,
            // Whatever broke this connection has probably broken the idle ones too, so they are closed.
            Err(error) if error.may_have_taken_effect() => drop(self.connections.retain(|_, _| false)),
            Err(_) => {}
        }
        outcome
    }

    pub fn describe(&self, error: &StatementError) -> String {
        error.describe(&self.url.hosts())
    }

    /// Like [`Self::run_with_retry`], but fails with the library's error.
    pub async fn rows(&self, statement: Statement<'_>) -> crate::Result<Vec<Row>> {
        self.run_with_retry(statement).await.map_err(|error| Error::storage(self.describe(&error)))
    }
}
